import { setTimeout as sleep } from 'node:timers/promises';
import { seeded } from '../support/seeded.ts';
import { atLeast, exactly, never, noted } from './findings.ts';
import {
  addShellInstance,
  backedUp,
  backupsIn,
  deliveredOnce,
  inWorld,
  isSettled,
  NO_RUN,
  nameOf,
  phaseOf,
  settle,
} from './trial-world.ts';

const PHASES = ['claiming', 'launching', 'running', 'gathering', 'testing', 'judging', 'publishing', 'recording'];
/** With this many kills every phase must have been hit. */
const ENOUGH_FOR_ALL = 100;

/**
 * Kills the supervisor over and over while it works through issues. By the clock alone nearly every kill would land in
 * its start-up, so most are aimed: a random moment into a phase, or just as a write has landed unheard.
 */
export function killTrial({ kills, seed, patienceMs = 30_000 }) {
  return inWorld({}, async (world) => {
    const app = addShellInstance(world, world, 'app', { TEST_COMMAND: 'test -f work.txt' });
    const random = seeded(seed);
    const issues = [];
    const landed = [];
    const crashes = [];
    const stalls = [];
    const refill = () => {
      if (issues.every(isSettled)) issues.push(app.queue());
    };
    const stopRefilling = world.github.after('DELETE', refill);
    for (const moment of moments(world, app, random, kills)) {
      refill();
      const supervisor = world.start('supervise');
      const over = new AbortController();
      const patience = sleep(patienceMs, 'stalled', over).catch(() => {});
      const end = await Promise.race([moment(over.signal, supervisor), supervisor.exited, patience]);
      const { signal, output } = await supervisor.kill('SIGKILL');
      over.abort();
      if (end === 'stalled') stalls.push(`${new Date().toISOString()}, in ${phaseOf(app)}`);
      if (signal === 'SIGKILL') landed.push(phaseOf(app));
      else crashes.push(output.slice(-300));
    }
    stopRefilling();
    await world.supervise();
    await settle(issues, [app]);

    const hits = (phase) => landed.filter((other) => other === phase).length;
    const spread = (phase) => [`  in ${phase}`, hits(phase)];
    const audit = await world.ccloop('audit', 'app');
    return [
      exactly(kills, 'kills', landed.length),
      ...[NO_RUN, ...PHASES].map((phase) =>
        kills >= ENOUGH_FOR_ALL ? atLeast(1, ...spread(phase)) : noted(...spread(phase)),
      ),
      never('supervisors that exited by themselves', crashes),
      never(`stalls of ${patienceMs / 1000} s`, stalls),
      ...deliveredOnce(world, issues),
      never('files lost', lostFiles(app, issues)),
      never('failed audits of the ledger', audit.exitCode === 0 ? [] : [audit.output]),
    ];
  });
}

/** The moments of one run in their order, round and round. Each resolves when it is time to kill. */
function moments({ github }, app, random, count) {
  const into = (phase) => async (signal, supervisor) => {
    const delay = random() ** 3 * (phase === NO_RUN ? 300 : 80);
    while (!signal.aborted && !(supervisor.output && phaseOf(app) === phase)) await sleep(2);
    if (delay >= 1) await sleep(delay);
  };
  const asLands = (write) => (signal, supervisor) =>
    new Promise((killed) => {
      const undo = github.after(write, () => supervisor.kill('SIGKILL').then(killed), { times: 1 });
      signal.addEventListener('abort', undo);
    });
  const comment = (type) => (request) => request.body?.body?.includes(`"type":"${type}"`);
  const anyTime = () => sleep(random() * 1500);
  const way = [
    into(NO_RUN),
    into('claiming'),
    asLands(comment('claim')),
    asLands('POST /labels'),
    ...['launching', 'running', 'gathering', 'testing', 'judging', 'publishing'].map(into),
    asLands('POST /pulls'),
    into('recording'),
    asLands(comment('result')),
    asLands('POST /labels'),
    anyTime,
  ];
  // Each lap is a sample of the way. However short the trial, one result lands unheard.
  const share = Math.min(0.7, count / way.length);
  const chosen = [];
  while (chosen.length < count) chosen.push(...way.filter(() => random() < share));
  return [...chosen.slice(0, count - 1), asLands(comment('result'))];
}

function lostFiles({ repo, stateDir }, issues) {
  const notes = backupsIn(stateDir).map((backup) => backedUp(backup, 'notes.txt'));
  return issues.flatMap((issue) => {
    const branch = `ai/issue-${issue.number}`;
    const pushed = repo.head(branch) && repo.file(branch, 'work.txt') === `work on ${branch}\n`;
    return [
      ...(pushed ? [] : [`${nameOf(issue)}: work.txt is not on its branch`]),
      ...(notes.includes(`notes on ${branch}\n`) ? [] : [`${nameOf(issue)}: notes.txt is in no backup`]),
    ];
  });
}
