// A confined program for a person. `script` gives it a terminal of its own, so that job control and resizing work, and
// nothing in the sandbox can type into the person's shell.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { findProgram } from '../processes/find-program.ts';
import { identify, type ProcessIdentity } from '../processes/identity.ts';
import type { Environment } from '../processes/spawn.ts';
import type { Confined } from '../sandbox/access.ts';
import { NO_TERMINAL } from '../sandbox/bubblewrap.ts';
import { Refusal } from '../text/errors.ts';
import { shellWord } from '../text/shell-word.ts';
import { commandLineOf } from './start-program.ts';
import { closeInherited } from './stdio.ts';

export interface InTerminal {
  identity: ProcessIdentity;
  tag: string;
  exited: Promise<unknown>;
}

export function requireScript(env: Environment): string {
  const script = findProgram('script', env);
  if (script) return script;
  throw new Refusal('Attaching needs the program `script`. Install bsdutils or util-linux-script.');
}

export async function startInTerminal(script: string, dir: string, program: Confined): Promise<InTerminal> {
  mkdirSync(dir, { recursive: true });
  const tag = randomUUID();
  const wrapper = program.wrapper.filter((word) => word !== NO_TERMINAL);
  const { words, env, needsChannel, attach } = await commandLineOf(dir, { ...program, wrapper }, tag);
  const isLinux = process.platform === 'linux';
  if (isLinux) closeInherited();
  // util-linux takes one string, and gives it to $SHELL.
  const line = `SHELL=${shellWord(env.SHELL ?? '/bin/sh')} exec ${words.map(shellWord).join(' ')}`;
  const child = spawn(script, isLinux ? ['-qec', line, '/dev/null'] : ['-q', '/dev/null', ...words], {
    cwd: program.cwd,
    env: isLinux ? { ...env, SHELL: '/bin/sh' } : env,
    stdio: ['inherit', 'inherit', 'inherit', ...(needsChannel ? (['ipc'] as const) : [])],
  });
  const exited = once(child, 'exit');
  const identity = child.pid === undefined ? undefined : identify(child.pid);
  if (!identity) throw new Error(`${program.argv[0]} could not be started: ${await exited.catch(String)}`);
  attach?.(child);
  return { identity, tag, exited };
}
