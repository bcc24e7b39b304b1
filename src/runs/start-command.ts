import { commandEnv, type Site } from '../instances/context.ts';
import { spawnRunner } from '../runner/runner.ts';
import type { CommandResult } from '../runner/watch.ts';
import type { Confined } from '../sandbox/access.ts';
import { runTrial } from '../sandbox/probe.ts';
import { neverStarted, sandboxHints, throwIfNeverStarted } from './sandbox-trouble.ts';

/** Starts a setup or test command in a task's folder, under a runner that records it in `dir`. */
export async function startCommand(
  site: Site,
  dir: string,
  command: string,
  cwd: string,
  timeoutMs: number,
): Promise<void> {
  (await spawnRunner(dir, { ...confineCommand(site, command, cwd), limits: { timeoutMs } })).start();
}

/** Ends a failed command's output with where the sandbox may have stood in its way. */
export function explainCommand(site: Site, dir: string, result: CommandResult): CommandResult {
  const hints = result.passed ? [] : sandboxHints(site, dir).map((hint) => `ccloop: ${hint}\n`);
  return hints.length === 0 ? result : { ...result, output: `${result.output.trimEnd()}\n${hints.join('')}` };
}

/** A command may use bubblewrap itself and fail with the same words, so an empty one is tried in its place. */
export async function throwIfCommandNeverStarted(site: Site, dir: string, cwd: string): Promise<void> {
  if (neverStarted(dir) && !(await runTrial(confineCommand(site, ':', cwd))).ok) throwIfNeverStarted(site, dir);
}

function confineCommand(site: Site, command: string, cwd: string): Confined {
  const program = { argv: ['/bin/sh', '-c', command], cwd, env: commandEnv(site) };
  return site.sandbox.confine(program, { ...site.workspace.accessTo(cwd), online: true });
}
