import { readFileSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { create } from '../board/boards.ts';
import { git } from '../support/github/bare.ts';
import { dependsOn } from '../support/night.ts';
import { seeded } from '../support/seeded.ts';
import { atLeast, never, noted } from './findings.ts';
import { addShellInstance, inWorld, NO_RUN, phaseOf } from './trial-world.ts';

const CHAIN = ['1', '2', '3'];
const SET_UPS = [
  { board: false, method: 'squash' },
  { board: true, method: 'squash' },
  { board: false, method: 'merge' },
  { board: true, method: 'merge' },
  { board: true, method: 'rebase' },
];
const MERGE = ['merge', '--all', '--yes'];
const PATIENCE_MS = 120_000;

/**
 * In each chain of three every task rewrites the line of the one before. A person adds a commit to the first, and the
 * supervisor is killed while the others follow. Then `ccloop merge` is killed, and run again, until all are merged.
 */
export function mergeTrial({ chains, seed, killsPerStage = 8 }) {
  return inWorld({}, async (world) => {
    const random = seeded(seed);
    const kills = { restacking: 0, merging: 0 };
    const ends = [];
    for (let number = 0; number < chains; number++) {
      const chain = await deliverChain(world, `app${number}`, SET_UPS[number % SET_UPS.length]);
      const commits = [...chain.heads(), chain.addToFirst()];
      kills.restacking += await killWhileRestacking(chain, commits.at(-1), random, killsPerStage);
      commits.push(...chain.heads());
      const tree = chain.git('rev-parse', 'ai/issue-3^{tree}');
      kills.merging += await killWhileMerging(chain, random, killsPerStage);
      const last = [await chain.machine.ccloop(...MERGE), await chain.machine.ccloop(...MERGE)];
      ends.push({ ...chain, commits, tree, last, audit: await chain.machine.ccloop('audit', chain.app.name) });
    }

    const calls = readFileSync(join(world.shared, 'calls'), 'utf8').split('\n');
    const inAll = (name, casesOf) =>
      never(
        name,
        ends.flatMap((end) => casesOf(end).map((text) => `${end.app.name}: ${text}`)),
      );
    const unless = (holds, text) => (holds ? [] : [text]);
    return [
      noted('chains of three', chains),
      atLeast(chains, 'kills while restacking', kills.restacking),
      atLeast(chains, 'kills while merging', kills.merging),
      inAll('commits lost', ({ commits, has }) => commits.filter((one) => !CHAIN.some((id) => has(id, one)))),
      inAll('bases that lack some of the work', ({ git, tree }) =>
        unless(git('rev-parse', 'main^{tree}') === tree, git('diff', '--stat', tree, 'main')),
      ),
      inAll('chains not merged exactly once', ({ git, start, method }) => {
        const made = git('log', '--first-parent', '--format=%s', `${start}..main`).split('\n');
        // A rebase keeps the person's commit apart.
        return unless(made.length === CHAIN.length + Number(method === 'rebase'), made.join(', '));
      }),
      inAll('pull requests that are not merged', ({ app }) =>
        (app.repo?.pulls ?? []).filter(({ merged }) => !merged).map(({ branch }) => branch),
      ),
      inAll('chains without exactly three agent calls', ({ app }) => {
        const own = calls.filter((call) => call.startsWith(`${app.name} `));
        return unless(own.length === CHAIN.length, own.join(', '));
      }),
      inAll('last merges and audits that failed', ({ last, audit }) =>
        [...last, audit].filter(({ exitCode }) => exitCode !== 0).map(({ output }) => output),
      ),
    ];
  });
}

async function deliverChain(world, name, { board, method }) {
  const machine = world.machine(name);
  const settings = { MERGE_METHOD: method, TEST_COMMAND: 'true', REFERENCE_SUMMARY_MODE: 'mechanical' };
  const app = addShellInstance(world, machine, name, settings, { board });
  let parents = [];
  for (const id of CHAIN) {
    if (board) await create(app.boardRoot, id, { requiredCaps: [`worker-${name}`], dependsOn: parents });
    parents = [board ? id : app.queue({ body: parents.length > 0 ? dependsOn(...parents) : '' })];
  }
  const gitDir = board ? join(app.workdir, '.git') : app.repo.gitDir;
  const inRepo = (...args) => git(gitDir, ...args).trim();
  const tipOf = (id) => inRepo('for-each-ref', '--format=%(objectname)', `refs/heads/ai/issue-${id}`);
  const start = inRepo('rev-parse', 'main');
  await superviseUntil({ machine, app }, () => tipOf('3'));

  const addToFirst = () => {
    if (!board) return app.repo.commit('ai/issue-1', { more: 'by a person' });
    app.git('switch', '--quiet', 'ai/issue-1');
    app.write('more', 'by a person');
    app.git('add', 'more');
    app.git('commit', '--quiet', '-m', 'Add more');
    app.git('switch', '--quiet', 'main');
    return tipOf('1');
  };
  const has = (id, commit) => inRepo('rev-list', tipOf(id)).includes(commit);
  const heads = () => CHAIN.map(tipOf);
  return { github: world.github, machine, app, board, method, gitDir, git: inRepo, start, heads, has, addToFirst };
}

async function killWhileRestacking(chain, added, random, most) {
  const { machine, app, has } = chain;
  const isRunning = () => phaseOf(app) !== NO_RUN;
  const isOver = () => !isRunning() && has('3', added);
  let kills = 0;
  while (kills < most && !isOver()) {
    const supervisor = machine.start('supervise');
    await until(() => supervisor.output && (isRunning() || isOver()), app);
    await sleep(random() * 500);
    await supervisor.kill('SIGKILL');
    if (isRunning()) kills++;
  }
  await superviseUntil(chain, isOver);
  return kills;
}

async function killWhileMerging({ github, machine, board, gitDir }, random, most) {
  const asLands = (write) => (signal, command) =>
    new Promise((killed) => {
      const undo = github.after(write, () => command.kill('SIGKILL').then(killed), { times: 1 });
      signal.addEventListener('abort', undo);
    });
  const asBaseMoves = (signal) =>
    new Promise((moved) => watch(join(gitDir, 'refs/heads'), { signal }, (_, file) => file === 'main' && moved()));
  const afterPlan = async (signal, command) => {
    while (!signal.aborted && !command.output) await sleep(5);
    await sleep(random() * 600);
  };
  const anyTime = () => sleep(random() * 1000);
  const moments = [anyTime, afterPlan, asBaseMoves, afterPlan, board ? asBaseMoves : asLands('PATCH'), afterPlan];

  for (let kills = 0; kills < most; kills++) {
    const command = machine.start(...MERGE);
    const over = new AbortController();
    await Promise.race([moments[kills % moments.length](over.signal, command), command.exited]);
    const { signal, output } = await command.kill('SIGKILL');
    over.abort();
    if (signal !== 'SIGKILL' || output.includes('nothing is ready')) return kills;
  }
  return most;
}

async function superviseUntil({ machine, app }, isDone) {
  const supervisor = await machine.supervise();
  await until(() => phaseOf(app) === NO_RUN && isDone() && phaseOf(app) === NO_RUN, app);
  await supervisor.kill('SIGKILL');
}

async function until(holds, app) {
  for (const giveUpAt = Date.now() + PATIENCE_MS; !holds(); await sleep(25)) {
    if (Date.now() > giveUpAt) throw new Error(`${app.name} has stalled:\n${app.log}`);
  }
}
