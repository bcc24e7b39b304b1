// A run's commands are detached like its agent, so that they too outlive the supervisor and leave no process behind.
import { rmSync } from 'node:fs';
import { runnerState } from '../runner/runner.ts';
import { scrubRunner } from '../runner/scrub.ts';
import { watchCommand } from '../runner/watch.ts';
import { withoutStackFrames } from '../text/cause-lines.ts';
import type { Check } from '../workflow/run.ts';
import type { ActiveRun } from './active-run.ts';
import { explainCommand, startCommand, throwIfCommandNeverStarted } from './start-command.ts';

const LOGGED_LINES = 20;

/** Each has a folder of this name in its run's. */
export const COMMANDS = ['commit', 'pre-push', 'base-pre-push', 'test-setup', 'test', 'base-setup', 'base'] as const;
export type CommandName = (typeof COMMANDS)[number];

/**
 * Runs a command to its end, or waits for the one that an earlier try at the step began. If a reboot cut that one short,
 * it is forgotten and there is no result.
 */
export async function runCommand(
  active: ActiveRun,
  name: CommandName,
  line: string,
  cwd: string,
): Promise<Check | undefined> {
  const { context } = active;
  const { task, terms } = active.run;
  const dir = active.folder(name);
  const adopted = hasStarted(active, name);
  if (!adopted)
    await startCommand(context, dir, { line, cwd, task: task.id, base: terms.base, timeoutMs: terms.timeoutMs });
  const { passed, lost, output } = explainCommand(context, dir, await watchCommand(dir, active.watch));
  await throwIfCommandNeverStarted(context, dir, cwd);
  if (adopted && lost && !active.interruption) return forgetCommands(active, [name]);
  await scrubRunner(dir, context.hide);
  // As ccloop's own lines: the agent's are counted, so that an adopted run repeats none.
  if (!passed && output.trim()) active.log('info', withoutStackFrames(output).slice(-LOGGED_LINES).join('\n'));
  return { passed, output: context.hide(output) };
}

export function hasStarted(active: ActiveRun, name: CommandName): boolean {
  return runnerState(active.folder(name)) !== 'unstarted';
}

export function forgetCommands(active: ActiveRun, names: readonly CommandName[] = COMMANDS): undefined {
  for (const name of names) rmSync(active.folder(name), { recursive: true, force: true });
}
