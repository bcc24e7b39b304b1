import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { InstanceContext } from '../instances/context.ts';
import { readEnd } from '../runner/output.ts';
import { refusedBy } from '../runner/refusals.ts';
import { refusedSandbox } from '../sandbox/remedies.ts';

const READ_BYTES = 64 * 1024;
const FROM_THE_SANDBOX = /^(?:bwrap|sandbox-exec): |^Error: spawn \S*bwrap /;

/** Where the sandbox may have stood in the way of the program in `dir`, and which setting opens it. */
export function sandboxHints({ sandbox, hide }: InstanceContext, dir: string): string[] {
  const output = ['stream', 'stderr'].map((name) => readEnd(join(dir, name), READ_BYTES)).join('\n');
  return [...refusedBy(dir), ...sandbox.hints(output)].map(hide);
}

export function neverStarted(dir: string): boolean {
  return !readEnd(join(dir, 'stream'), 1) && FROM_THE_SANDBOX.test(readEnd(join(dir, 'stderr'), READ_BYTES));
}

/** That is the machine's failure, not the task's or the account's. The runner's folder goes, so the step is repeated. */
export function throwIfNeverStarted({ sandbox, env }: InstanceContext, dir: string): void {
  if (!neverStarted(dir)) return;
  const { problem, fix } = refusedSandbox(readEnd(join(dir, 'stderr'), READ_BYTES), env);
  rmSync(dir, { recursive: true, force: true });
  sandbox.doubt();
  throw new Error(`${problem} ${fix}`);
}
