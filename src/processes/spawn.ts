import { execa } from 'execa';
import { hasCode } from '../text/errors.ts';
import { SECOND } from '../text/time.ts';

const DRAIN_MS = 500;

export type Environment = Readonly<Record<string, string | undefined>>;

export interface SpawnOptions {
  /** The whole environment: nothing is inherited. */
  env: Environment;
  timeoutMs: number;
  cwd?: string;
  input?: string | Uint8Array;
  /** `latin1` gives one character for each byte of the output. */
  encoding?: 'utf8' | 'latin1';
}

export interface Finished {
  ok: boolean;
  /** Absent if the program could not start, or was killed. */
  exitCode?: number;
  stdout: string;
  /** Ends with the cause, where the program itself could not give one. */
  stderr: string;
}

/**
 * Runs a program to its end. It gets a session of its own, so it has no terminal to ask questions on, and at the
 * deadline its whole group goes.
 */
export async function runProgram(file: string, args: readonly string[], options: SpawnOptions): Promise<Finished> {
  const { env, cwd, input, timeoutMs, encoding = 'utf8' } = options;
  const child = execa(file, args, {
    env,
    cwd,
    ...(input === undefined ? { stdin: 'ignore' } : { input }),
    encoding,
    extendEnv: false,
    detached: true,
    reject: false,
    stripFinalNewline: false,
  });
  let timedOut = false;
  let timer = setTimeout(() => {
    timedOut = true;
    if (child.pid) killGroup(child.pid);
  }, timeoutMs);
  // A descendant, such as a shared ssh connection, may hold the pipes for ever. Waiting twice lets the event loop read
  // what is in them even if it was busy throughout the first wait.
  const letGo = (): void => [child.stdout, child.stderr].forEach((pipe) => void pipe?.destroy());
  child.once('exit', () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      timer = setTimeout(letGo, DRAIN_MS);
    }, DRAIN_MS);
  });
  const { failed, exitCode, stdout = '', stderr = '', shortMessage, originalMessage } = await child;
  clearTimeout(timer);

  if (timedOut) return { ok: false, stdout, stderr: `${stderr}${file} did not finish within ${timeoutMs / SECOND} s` };
  const cause = failed && exitCode === undefined ? (originalMessage ?? shortMessage) : '';
  return { ok: !failed, exitCode, stdout, stderr: `${stderr}${cause}` };
}

/** Runs a command line from the settings. Users' and agents' text goes in `input`, never in `command`. */
export function runShell(command: string, options: SpawnOptions): Promise<Finished> {
  return runProgram('/bin/sh', ['-c', command], options);
}

function killGroup(leader: number): void {
  try {
    process.kill(-leader, 'SIGKILL');
  } catch (error) {
    if (!hasCode(error, 'ESRCH', 'EPERM')) throw error;
  }
}
