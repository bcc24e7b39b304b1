// SETUP_COMMAND runs detached like an agent, so that no tick awaits it and the next supervisor finds it.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Ground, type Site, setUpsDir } from '../instances/context.ts';
import { runnerState, stopRunner } from '../runner/runner.ts';
import { type CommandResult, watchCommand } from '../runner/watch.ts';
import { SECOND } from '../text/time.ts';
import { tail } from '../text/words.ts';
import { fileList } from '../workflow/result-text.ts';
import type { Crew } from './run-manager.ts';
import { explainCommand, startCommand } from './start-command.ts';

export class SetupFailure extends Error {}

export function isSettingUp(site: Ground, task: string): boolean {
  return runnerState(folderOf(site, task)) !== 'unstarted';
}

/** Takes the task's workspace one step towards being ready. False while its SETUP_COMMAND runs. */
export async function setUp(site: Site, crew: Crew, task: string, base: string): Promise<boolean> {
  if (!isSettingUp(site, task) && !(await begin(site, task, base))) return true;

  const dir = folderOf(site, task);
  const watch = { stopRequested: () => undefined };
  if (runnerState(dir) === 'alive' || crew.isWatching(dir)) {
    crew.track(
      crew.watch(dir, (signal) => watchCommand(dir, { ...watch, signal })).then(() => site.host.wake(site.name)),
    );
    return false;
  }
  const result = explainCommand(site, dir, await watchCommand(dir, watch));
  return (await finish(site, task, result)) || setUp(site, crew, task, base);
}

export async function cancelSetUp(site: Site, task: string): Promise<void> {
  await stopRunner(folderOf(site, task));
  rmSync(folderOf(site, task), { recursive: true, force: true });
}

/** True if there was a command to start. */
async function begin(site: Site, task: string, base: string): Promise<boolean> {
  const { SETUP_COMMAND: command } = site.settings;
  const { dir: cwd, needsSetup, backup } = await site.workspace.prepare(task, base);
  if (backup) site.log('info', `backed up and cleaned as ${backup.id}: ${backup.cause}`, { task });
  if (!needsSetup || !command) return false;

  site.log('info', `setting up: ${command}`, { task });
  await site.workspace.beginSetUp(task);
  await startCommand(site, folderOf(site, task), command, cwd, site.settings.RUN_TIMEOUT_SECONDS * SECOND);
  return true;
}

/** False if a reboot cut the command short. */
async function finish(site: Site, task: string, { passed, lost, output }: CommandResult): Promise<boolean> {
  // Whatever it left that git does not ignore would be committed as the agent's work, or stand in the next try's way.
  const backup = await site.workspace.endSetUp(task, passed);
  if (backup && passed) {
    site.log(
      'warn',
      `git does not ignore what SETUP_COMMAND left, so it went into backup ${backup.id}: ${fileList(backup.files)}`,
      { task },
    );
  }
  await cancelSetUp(site, task);
  if (passed || lost) return passed;
  const said = tail(site.hide(output).trim(), 600) || 'it printed nothing';
  throw new SetupFailure(`SETUP_COMMAND failed, so no task starts until it is mended: ${said}`);
}

function folderOf({ stateDir }: Ground, task: string): string {
  return join(setUpsDir(stateDir), task);
}
