import { closeSync, openSync, readSync } from 'node:fs';
import { findProgram } from './find-program.ts';
import type { Environment } from './spawn.ts';

const SCRIPT_HEAD_BYTES = 8192;

/** Why the system could not start this program, if it is a script. It ends with the fix. */
export function scriptProblem(path: string, env: Environment): string | undefined {
  // With `env -S` the rest of the line has rules of its own.
  const [line = '', interpreter] =
    /^#![ \t]*(?:\S*\/env[ \t]+(?=\w[\w.-]*\s))?(\S+)[^\n]*/.exec(scriptHead(path)) ?? [];
  if (!interpreter || interpreter.endsWith('/env')) return undefined;
  if (line.endsWith('\r')) return `${path} has Windows line ends, so it cannot start. Save it with LF.`;
  if (findProgram(interpreter, env, '/')) return undefined;
  return `${path} needs ${interpreter}, which was not found. Install that, or correct the script's first line.`;
}

/** Empty if the file cannot be opened. */
export function scriptHead(path: string): string {
  let file: number;
  try {
    file = openSync(path, 'r');
  } catch {
    return '';
  }
  try {
    const head = Buffer.alloc(SCRIPT_HEAD_BYTES);
    return head.toString('utf8', 0, readSync(file, head));
  } finally {
    closeSync(file);
  }
}
