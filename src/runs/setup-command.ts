// SETUP_COMMAND runs detached like an agent, so that no tick awaits it and the next supervisor finds it.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { InstanceContext, InstanceCore } from '../instances/context.ts';
import { runnerState, stopRunner } from '../runner/runner.ts';
import { type CommandResult, watchCommand } from '../runner/watch.ts';
import { setUpsDir } from '../storage/state-dir.ts';
import { SECOND } from '../text/time.ts';
import { tail } from '../text/words.ts';
import { fileList } from '../workflow/result-text.ts';
import type { RunManager } from './run-manager.ts';
import { explainCommand, startCommand } from './start-command.ts';

export class SetupFailure extends Error {}

interface Start {
  base: string;
  /** Whether the run begins at the base, and not where the last one ended. */
  fromBase: boolean;
}

export function isSettingUp(context: InstanceCore, task: string): boolean {
  return runnerState(folderOf(context, task)) !== 'unstarted';
}

/** Takes the task's workspace one step towards being ready. False while its SETUP_COMMAND runs. */
export async function setUp(
  context: InstanceContext,
  manager: RunManager,
  task: string,
  start: Start,
): Promise<boolean> {
  if (!isSettingUp(context, task) && !(await begin(context, task, start))) return true;

  const dir = folderOf(context, task);
  const watch = { stopRequested: () => undefined };
  if (runnerState(dir) === 'alive' || manager.isWatching(dir)) {
    manager.track(
      manager
        .watch(dir, (signal) => watchCommand(dir, { ...watch, signal }))
        .then(() => context.host.wake(context.name)),
    );
    return false;
  }
  const result = explainCommand(context, dir, await watchCommand(dir, watch));
  return (await finish(context, task, result)) || setUp(context, manager, task, start);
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

/** False if a reboot cut the command short. */
async function finish(
  context: InstanceContext,
  task: string,
  { passed, lost, output }: CommandResult,
): Promise<boolean> {
  const backup = await context.workspace.endSetUp(task, passed);
  if (backup && passed) {
    context.log(
      'warn',
      `SETUP_COMMAND changed tracked files, which are not the task’s work, so the changes went into backup ${backup.id}: ${fileList(backup.files)}`,
      { task },
    );
  }
  await cancelSetUp(context, task);
  if (passed || lost) return passed;
  const said = tail(context.hide(output).trim(), 600) || 'it printed nothing';
  throw new SetupFailure(`SETUP_COMMAND failed, so no task starts until it is fixed: ${said}`);
}

function folderOf({ stateDir }: InstanceCore, task: string): string {
  return join(setUpsDir(stateDir), task);
}
