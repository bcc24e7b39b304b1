// Brings a state dir of format 1, whose tasks worked in the user's clone, to format 2, where each has a repository.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { withMutex } from '../locks/mutex.ts';
import { runnerState, stopRunner } from '../runner/runner.ts';
import { listFolder } from '../storage/files.ts';
import { setUpsDir } from '../storage/state-dir.ts';
import { readStored, writeStored } from '../storage/stored.ts';
import { messageOf } from '../text/errors.ts';
import { shortDuration } from '../text/time.ts';
import type { Run } from '../workflow/run.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { importBranch, importCommits, takeBackUnscanned } from './branches.ts';
import { returnLentCheckout } from './lent-checkout.ts';
import { convertWorktree, forgetThrowAway } from './worktrees.ts';

const FORMAT = 2;

const Format = z.object({
  format: z.number(),
  /** Runs whose agent was still at work. Their tasks follow when it ends. */
  waiting: z.array(z.string()),
});

export interface OldState {
  stateDir: string;
  workspace: Workspace;
  runs(): Run[];
  /** The branch of each task that the instance remembers. */
  branches(): Map<string, string | undefined>;
  base(): Promise<string>;
  /** The state dir and the board, which may lie in the workdir. */
  ownFolders(): string[];
}

/** Must come before anything touches a task's folder. It can be interrupted anywhere, and run again. True if nothing was left to do. */
export async function upgrade(state: OldState): Promise<boolean> {
  const path = join(state.stateDir, 'format.json');
  const stored = readStored(path, Format);
  if (stored && stored.format > FORMAT)
    throw new Error(`${state.stateDir} was written by a newer ccloop. Upgrade ccloop to use it.`);
  if (stored?.waiting.length === 0) return true;
  try {
    await withMutex(join(state.stateDir, 'locks/upgrade'), async () => {
      const before = readStored(path, Format)?.waiting;
      const waiting = before ? await upgradeWaiting(state, before) : await upgradeAll(state);
      if (waiting.length !== before?.length) writeStored(path, { format: FORMAT, waiting });
    });
    return false;
  } catch (error) {
    throw new Error(
      `The tasks of the earlier version could not be upgraded yet, and nothing of them is lost: ${messageOf(error)}`,
    );
  }
}

async function upgradeAll(state: OldState): Promise<string[]> {
  const { stateDir, workspace } = state;
  const runs = state.runs();
  // These run again, in the sandbox. They cost nothing.
  const setUps = listFolder(setUpsDir(stateDir)).map((task) => join(setUpsDir(stateDir), task));
  const tests = runs.filter(({ phase }) => phase === 'testing').map(({ id }) => join(stateDir, 'runs', id, 'test'));
  for (const dir of [...setUps, ...tests]) {
    await stopRunner(dir);
    rmSync(dir, { recursive: true, force: true });
  }

  const live = runs.filter((run) => runnerState(agentDir(state, run)) === 'alive');
  const tasks = new Set([...workspace.tasks(), ...state.branches().keys(), ...runs.map(({ task }) => task.id)]);
  for (const { task } of live) tasks.delete(task.id);
  await upgradeTasks(state, [...tasks]);
  return live.map(({ id }) => id);
}

async function upgradeWaiting(state: OldState, ids: string[]): Promise<string[]> {
  const waiting: string[] = [];
  for (const run of state.runs().filter(({ id }) => ids.includes(id))) {
    const dir = agentDir(state, run);
    const { timeoutMs } = run.terms;
    if (runnerState(dir) === 'alive' && Date.now() < Date.parse(run.startedAt) + timeoutMs) {
      waiting.push(run.id);
      continue;
    }
    // Its runner keeps no limit by itself.
    await stopRunner(dir, { reason: `ran out of time after ${shortDuration(timeoutMs)}`, requested: false });
    await upgradeTasks(state, [run.task.id]);
  }
  return waiting;
}

async function upgradeTasks(state: OldState, tasks: string[]): Promise<void> {
  if (tasks.length === 0) return;
  const { workspace } = state;
  const fault = await workspace.sandbox.fault();
  if (fault) throw new Error(`${fault.problem} ${fault.fix}`);
  const [runs, branches, mirror] = [state.runs(), state.branches(), await workspace.mirror()];
  for (const task of tasks) {
    const run = runs.find((each) => each.task.id === task);
    const base = run?.terms.base ?? (await state.base());
    const branch = (run?.role === 'author' && run.branch) || branches.get(task);
    const checkout = await workspace.checkout(task);
    await mirror.update(base);
    if (branch) await importBranch(mirror, branch);
    if (run) await importCommits(mirror, run);

    await convertWorktree(checkout, base, branch);
    await returnLentCheckout(checkout, run, state.ownFolders());
    if (run) await takeBackUnscanned(mirror, run);
    if (run?.role === 'reviewer') forgetThrowAway(checkout, run.id);
  }
}

function agentDir({ stateDir }: OldState, { id }: Run): string {
  return join(stateDir, 'runs', id, 'agent');
}
