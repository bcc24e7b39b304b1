// SETUP_COMMAND runs detached like an agent, so that no tick awaits it and the next supervisor finds it.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { InstanceContext, InstanceCore } from '../instances/context.ts';
import { runnerState, stopRunner } from '../runner/runner.ts';
import { type CommandResult, watchCommand } from '../runner/watch.ts';
import { listFolder } from '../storage/files.ts';
import { setUpsDir } from '../storage/state-dir.ts';
import { SECOND } from '../text/time.ts';
import { tail } from '../text/words.ts';
import { fileList } from '../workflow/result-text.ts';
import type { RunManager } from './run-manager.ts';
import { explainCommand, startCommand } from './start-command.ts';

const UNTIL_ITS_END = { stopRequested: () => undefined };

export class SetupFailure extends Error {}

interface Start {
  base: string;
  /** Whether the run begins at the base, and not where the last one ended. */
  fromBase: boolean;
}

export function isSettingUp(context: InstanceCore, task: string): boolean {
  return runnerState(folderOf(context, task)) !== 'unstarted';
}

/** The tasks whose command runs, or has ended and is not settled yet. */
export function setUpsOf(context: InstanceCore): string[] {
  return listFolder(setUpsDir(context.stateDir)).filter((task) => isSettingUp(context, task));
}

/** Takes the task's workspace one step towards being ready. False while its SETUP_COMMAND runs. */
export async function setUp(
  context: InstanceContext,
  manager: RunManager,
  task: string,
  start: Start,
): Promise<boolean> {
  if (!isSettingUp(context, task) && !(await begin(context, task, start))) return true;
  if (wakeAtEnd(context, manager, task)) return false;
  const { passed, lost, output } = await finish(context, task);
  if (passed) return true;
  if (lost) return setUp(context, manager, task, start);
  throw new SetupFailure(`SETUP_COMMAND failed, so no task starts until it is fixed: ${endOf(context, output)}`);
}

/** The same for a task whose turn has not come. `settleSetUp` does the rest. */
export async function setUpAhead(
  context: InstanceContext,
  manager: RunManager,
  task: string,
  start: Start,
): Promise<void> {
  if (!(await begin(context, task, start))) return context.workspace.close(task);
  context.host.setUpsAhead.add(folderOf(context, task));
  if (!wakeAtEnd(context, manager, task)) await settleSetUp(context, manager, task);
}

/** All instances together set up no more tasks ahead than the machine may have runs. */
export function hasRoomToSetUpAhead({ host }: InstanceCore): boolean {
  for (const dir of host.setUpsAhead) if (runnerState(dir) !== 'alive') host.setUpsAhead.delete(dir);
  return host.setUpsAhead.size < host.config().maxRuns;
}

/** If the command has ended, leaves the folder ready for a run that starts later. */
export async function settleSetUp(context: InstanceContext, manager: RunManager, task: string): Promise<void> {
  if (wakeAtEnd(context, manager, task)) return;
  const { passed, lost, output } = await finish(context, task);
  await context.workspace.close(task);
  if (!passed && !lost) throw new Error(`SETUP_COMMAND failed: ${endOf(context, output)}`);
}

/** For when a person takes the folder. Unless the command had passed, it runs again before the next run. */
export async function cutSetUpShort(context: InstanceContext, task: string): Promise<void> {
  if (!isSettingUp(context, task)) return;
  await stopRunner(folderOf(context, task));
  await finish(context, task);
}

export async function cancelSetUp(context: InstanceContext, task: string): Promise<void> {
  await stopRunner(folderOf(context, task));
  rmSync(folderOf(context, task), { recursive: true, force: true });
}

/** True if there was a command to start. */
async function begin(context: InstanceContext, task: string, { base, fromBase }: Start): Promise<boolean> {
  const { SETUP_COMMAND: command } = context.settings;
  const { dir: cwd, backup } = await context.workspace.prepare(task, base);
  if (backup) context.log('info', `backed up and cleaned as ${backup.id}: ${backup.cause}`, { task });
  if (!(await context.workspace.beginSetUp(task, base, { fromBase })) || !command) return false;

  context.log('info', `setting up: ${command}`, { task });
  const timeoutMs = context.settings.RUN_TIMEOUT_SECONDS * SECOND;
  await startCommand(context, folderOf(context, task), { line: command, cwd, task, base, timeoutMs });
  return true;
}

/** False if the command is over already. */
function wakeAtEnd(context: InstanceContext, manager: RunManager, task: string): boolean {
  const dir = folderOf(context, task);
  if (manager.isWatching(dir)) return true;
  if (runnerState(dir) !== 'alive') return false;
  const watching = manager.watch(dir, (signal) => watchCommand(dir, { ...UNTIL_ITS_END, signal }));
  manager.track(watching.then(() => context.host.wake(context.name)));
  return true;
}

async function finish(context: InstanceContext, task: string): Promise<CommandResult> {
  const dir = folderOf(context, task);
  const result = explainCommand(context, dir, await watchCommand(dir, UNTIL_ITS_END));
  const { passed } = result;
  const backup = await context.workspace.endSetUp(task, passed);
  if (backup && passed) {
    context.log(
      'warn',
      `SETUP_COMMAND changed tracked files, which are not the task’s work, so the changes went into backup ${backup.id}: ${fileList(backup.files)}`,
      { task },
    );
  }
  await cancelSetUp(context, task);
  return result;
}

function endOf(context: InstanceContext, output: string): string {
  return tail(context.hide(output).trim(), 600) || 'it printed nothing';
}

function folderOf({ stateDir }: InstanceCore, task: string): string {
  return join(setUpsDir(stateDir), task);
}
