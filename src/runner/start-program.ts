import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import type { Readable } from 'node:stream';
import { markCommand, RUN_TAG } from '../processes/tree.ts';
import type { Confined } from '../sandbox/access.ts';
import type { Served } from './network/serve.ts';
import type { StartRequest } from './start-request.ts';
import { openStdio } from './stdio.ts';

export interface Started {
  /** Its exit code, as a shell would give it. */
  exited: Promise<number>;
  output: { stream: Readable; stderr: Readable };
}

export interface CommandLine extends Pick<Served, 'env' | 'attach'> {
  words: string[];
  /** Whether descriptor 3 must be an IPC channel. */
  needsChannel: boolean;
}

/** The program in its wrapper. A shell in between prepares it, and exits with 126 or 127 if it cannot be run. */
export async function commandLineOf(dir: string, program: Confined, tag: string): Promise<CommandLine> {
  const served = program.network && (await (await import('./network/serve.ts')).serve(dir, program, program.network));
  const { wrapper, argv, env } = { ...program, ...served };
  const script = [markCommand(tag), served?.prelude ?? '', 'exec "$@"'].join('\n');
  return {
    words: [...wrapper, '/bin/sh', '-c', script, 'ccloop', ...argv],
    env: { ...env, [RUN_TAG]: tag },
    needsChannel: served?.prelude !== undefined,
    attach: served?.attach,
  };
}

export async function startProgram({ dir, program, tag }: StartRequest): Promise<Started> {
  const {
    words: [file = '', ...args],
    env,
    needsChannel,
    attach,
  } = await commandLineOf(dir, program, tag);
  const stdio = openStdio(dir);
  const child = spawn(file, args, { cwd: program.cwd, env, stdio: needsChannel ? [...stdio.ends, 'ipc'] : stdio.ends });
  await new Promise((resolve, reject) => child.on('spawn', resolve).on('error', reject));
  attach?.(child);
  return {
    exited: new Promise((resolve) => {
      child.on('exit', (code, signal) => resolve(signal ? 128 + constants.signals[signal] : (code ?? 1)));
    }),
    output: stdio.connect(child),
  };
}
