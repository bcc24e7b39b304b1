// What the trials through the built CLI share: a world, a cheap agent, and the questions asked of the end state.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { listFolder } from '../../src/storage/files.ts';
import { backupsDir, UNTRACKED } from '../../src/workspace/backups/manifest.ts';
import { startWorld } from '../support/world.ts';
import { broken, never, noted } from './findings.ts';

const STALL_MS = 120_000;
export const NO_RUN = 'no run';

/** Commits one file and leaves another untracked. Its issue's title may ask for a report, or for nothing. */
const AGENT = `
case $(cat) in
  *'Write a report'*) for part in Conclusion Evidence Risks; do
      echo "## $part"; for n in 1 2 3 4; do echo "Run $n of the suite showed that the cache is read before it is filled."; done
    done; exit;;
  *'Change nothing'*) echo 'There is nothing to do.'; exit;;
esac
branch=$(git symbolic-ref --short HEAD)
echo "$1 $branch" >>"$(dirname "$0")/shared/calls"
echo "work on $branch" >work.txt
git add work.txt && git commit -qm 'Do the work'
echo "notes on $branch" >notes.txt
sleep 0.1
echo Done.`;

/** Runs `trial(world)`. If its findings do not hold, a copy of the world is kept to look into. */
export async function inWorld(github, trial) {
  const world = await startWorld({ github: { rateLimit: 1_000_000, ...github } });
  writeFileSync(join(world.root, 'agent.sh'), AGENT);
  writeFileSync(join(world.shared, 'calls'), '');
  try {
    const findings = await trial(world);
    return broken(findings).length > 0 ? [...findings, noted('evidence', keepEvidence(world))] : findings;
  } finally {
    await world.close();
  }
}

/** An instance with the shell agent and an account of its own. */
export function addShellInstance(world, machine, name, settings = {}, options = {}) {
  const agent = { AGENT_KIND: 'command', CLAUDE_CMD: `sh ${join(world.root, 'agent.sh')} ${name}` };
  return machine.instance({ ...options, name, settings: { ...agent, CLAUDE_ACCOUNT: name, ...settings } });
}

/** A token has 80 new comments a minute, so each repository of a big trial has its own. */
export function tokenFor(world, name, login) {
  world.github.repo(`acme/${name}`).permissions[login] = 'write';
  return world.github.tokenOf(login);
}

export const isSettled = ({ state }) => ['ai-review', 'ai-stuck', 'ai-blocked'].includes(state);
export const nameOf = ({ repo, number }) => `${repo.name}#${number}`;
export const eventsOf = (issue, type) => issue.ccloopEvents.filter((event) => event.type === type);
export const pullsOf = (issue) => issue.repo.pulls.filter(({ branch }) => isBranchOf(issue, branch));

/** Waits until the issues have settled and every run has ended, or until nothing has moved for a long time. */
export async function settle(issues, instances) {
  const isIdle = ({ runs }) => runs.every(({ phase }) => phase === 'done');
  const progress = () => issues.reduce((sum, { events }) => sum + events.length, 0);
  for (let [seen, movedAt] = [progress(), Date.now()]; Date.now() - movedAt < STALL_MS; await sleep(100)) {
    if (issues.every(isSettled) && instances.every((instance) => unlessRemoved(() => isIdle(instance)))) return;
    if (progress() > seen) [seen, movedAt] = [progress(), Date.now()];
  }
}

/** Each issue was worked on once, and delivered once. */
export function deliveredOnce(world, issues) {
  const calls = readFileSync(join(world.shared, 'calls'), 'utf8').split('\n');
  const callsOf = (issue) =>
    calls
      .map((call) => call.split(' '))
      .filter(([name, branch]) => name === issue.repo.name && isBranchOf(issue, branch));
  const notOne = (what, listOf) =>
    never(
      `issues without exactly one ${what}`,
      issues.filter((issue) => listOf(issue).length !== 1).map((issue) => `${nameOf(issue)}: ${listOf(issue).length}`),
    );
  const astray = issues.filter(({ state }) => state !== 'ai-review');
  return [
    noted('issues', issues.length),
    never(
      'issues that did not reach review',
      astray.map((issue) => `${nameOf(issue)}: ${issue.state}`),
    ),
    notOne('agent call', callsOf),
    notOne('pull request', pullsOf),
    notOne('result', (issue) => eventsOf(issue, 'result')),
    duplicateComments(issues),
  ];
}

export function duplicateComments(issues) {
  const repeats = (issue) => {
    const keys = issue.ccloopEvents.map(({ type, op }) => `${type} ${op}`);
    return keys.filter((key, index) => keys.indexOf(key) < index).map((key) => `${nameOf(issue)}: ${key}`);
  };
  return never('duplicate comments', issues.flatMap(repeats));
}

/** The folders of the finished backups. */
export function backupsIn(stateDir) {
  const ids = listFolder(backupsDir(stateDir)).filter((id) => !id.startsWith('.'));
  return ids.map((id) => join(backupsDir(stateDir), id));
}

/** An untracked file as plain `tar` gets it back from a backup's folder. */
export function backedUp(folder, path) {
  const archive = join(folder, UNTRACKED);
  return existsSync(archive)
    ? spawnSync('tar', ['-xOf', archive, `./${path}`], { encoding: 'utf8' }).stdout
    : undefined;
}

export function phaseOf({ stateDir }) {
  const [id] = listFolder(join(stateDir, 'runs/open'));
  const phase = id && unlessRemoved(() => JSON.parse(readFileSync(join(stateDir, 'runs', `${id}.json`), 'utf8')).phase);
  return phase && phase !== 'done' ? phase : NO_RUN;
}

/** For reading a folder that a live ccloop is changing. */
export function unlessRemoved(read) {
  try {
    return read();
  } catch (error) {
    if (error.code !== 'ENOENT' && !(error instanceof SyntaxError)) throw error;
  }
}

function isBranchOf({ number }, branch) {
  return `${branch}-`.startsWith(`ai/issue-${number}-`);
}

function keepEvidence({ root, github }) {
  const kept = mkdtempSync(join(tmpdir(), 'ccloop-evidence-'));
  spawnSync('cp', ['-R', `${root}/.`, kept]);
  const lines = github.requests.map(({ login, method, path, status, fault, body }) =>
    JSON.stringify({ login, method, path, status, fault, body }),
  );
  writeFileSync(join(kept, 'requests.jsonl'), lines.join('\n'));
  return kept;
}
