import { keyVariables } from '../accounts/account-config.ts';
import { withoutCredentials } from '../agents/environment.ts';
import type { InstanceContext } from '../instances/context.ts';
import { spawnRunner } from '../runner/runner.ts';
import type { CommandResult } from '../runner/watch.ts';
import type { Confined } from '../sandbox/access.ts';
import { runTrial } from '../sandbox/probe.ts';
import { neverStarted, sandboxHints, throwIfNeverStarted } from './sandbox-trouble.ts';

/** A shell command of the project's: its setup, its tests or a git hook. */
export interface Command {
  line: string;
  cwd: string;
  task: string;
  base: string;
  timeoutMs: number;
}

/** Starts it under a runner that records it in `dir`. */
export async function startCommand(context: InstanceContext, dir: string, command: Command): Promise<void> {
  const variables = { CCLOOP_TASK: command.task, CCLOOP_BASE_BRANCH: command.base };
  const confined = confineCommand(context, command.line, command.cwd, variables);
  (await spawnRunner(dir, { ...confined, limits: { timeoutMs: command.timeoutMs } })).start();
}

/** Ends a failed command's output with where the sandbox may have stood in its way. */
export function explainCommand(context: InstanceContext, dir: string, result: CommandResult): CommandResult {
  const hints = result.passed ? [] : sandboxHints(context, dir).map((hint) => `ccloop: ${hint}\n`);
  return hints.length === 0 ? result : { ...result, output: `${result.output.trimEnd()}\n${hints.join('')}` };
}

/** A command may use bubblewrap itself and fail with the same words, so an empty one is tried in its place. */
export async function throwIfCommandNeverStarted(context: InstanceContext, dir: string, cwd: string): Promise<void> {
  if (neverStarted(dir) && !(await runTrial(confineCommand(context, ':', cwd))).ok) throwIfNeverStarted(context, dir);
}

export function confineCommand(context: InstanceContext, line: string, cwd: string, variables = {}): Confined {
  // It runs the agent's code, and so gets no more than the agent does.
  const env = withoutCredentials(context.env, context.settings.AGENT_ENV_PASS, keyVariables(context.host.config()));
  const program = { argv: ['/bin/sh', '-c', line], cwd, env: { ...env, ...variables } };
  return context.sandbox.confine(program, { ...context.workspace.accessTo(cwd), online: true });
}
