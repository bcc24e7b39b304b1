// The runner as other processes see it.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Cutoff } from '../agents/agent.ts';
import { identify, type ProcessIdentity } from '../processes/identity.ts';
import { programPath } from '../processes/programs.ts';
import { endTree, RUN_TAG } from '../processes/tree.ts';
import type { Confined } from '../sandbox/access.ts';
import { writeStored } from '../storage/stored.ts';
import { monotonicMs } from './awake-clock.ts';
import type { Limits } from './limits.ts';
import { GO, RUNNER_NAME, type StartRequest } from './start-request.ts';
import { cutoffOf, exitCodeOf, liveRunner, readRunner, runnerState } from './state.ts';

export { readRunner, runnerState };

const LEASE_LOST = 'lease-lost';

export interface Runner {
  identity: ProcessIdentity;
  tag: string;
  lossMark: string;
  start(): void;
  /** Sends the runner away with nothing run. After `start` it does nothing. */
  abort(): void;
}

interface RunnerOptions {
  input?: string;
  limits: Limits;
  /** Where the agent keeps its session files, for whoever watches it. */
  sessionFolder?: string;
  streamedStderr?: RegExp;
}

/** A detached process, recorded in `dir`, that runs the program once it is told to and outlives this one. */
export async function spawnRunner(folder: string, run: Confined & RunnerOptions): Promise<Runner> {
  const { input = '', limits, sessionFolder, streamedStderr, ...program } = run;
  const dir = resolve(folder);
  const failure = `Could not start ${program.argv[0]} in ${program.cwd}`;
  if (runnerState(dir) !== 'unstarted') throw new Error(`${dir} already holds a run. Use a new folder.`);
  if (!existsSync(program.cwd)) throw new Error(`${failure}: there is no such folder`);
  mkdirSync(dir, { recursive: true });
  for (const name of ['cutoff.json', LEASE_LOST]) rmSync(join(dir, name), { force: true, recursive: true });
  for (const [name, text] of Object.entries({ prompt: input, stream: '', stderr: '' })) {
    writeFileSync(join(dir, name), text, { mode: 0o600 });
  }

  const tag = randomUUID();
  const child = spawn(process.execPath, [programPath('runner'), RUNNER_NAME, dir], {
    cwd: '/',
    env: { [RUN_TAG]: tag },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  const error = await new Promise<Error | undefined>((done) => child.on('spawn', done).on('error', done));
  const identity = child.pid === undefined ? undefined : identify(child.pid);
  if (!identity) throw new Error(`${failure}: ${error?.message ?? 'its runner died'}`);
  child.unref();

  const stdin = child.stdin.on('error', () => {});
  const abort = () => {
    if (stdin.writableEnded) return;
    stdin.end();
    for (const name of ['runner.json', 'stream']) rmSync(join(dir, name), { force: true });
  };
  try {
    writeStored(join(dir, 'runner.json'), {
      identity,
      tag,
      spawnedAt: monotonicMs(),
      timeZone: program.env.TZ,
      sessionFolder,
    });
  } catch (error) {
    abort();
    throw error;
  }
  const request: StartRequest = { dir, program, limits, streamedStderr: streamedStderr?.source, identity, tag };
  // With this out of the way, the word to start leaves at once, even if this process dies right after.
  await new Promise((done) => stdin.write(`${JSON.stringify(request)}\n`, done));
  return {
    identity,
    tag,
    lossMark: join(dir, LEASE_LOST),
    start() {
      if (stdin.writable) stdin.end(`${GO}\n`);
    },
    abort,
  };
}

/** Ends the program and all its descendants. Whoever watches `dir`, now or later, reads the reason as its result. */
export async function stopRunner(
  dir: string,
  cutoff: Cutoff = { reason: 'was stopped', requested: true },
): Promise<void> {
  const live = liveRunner(dir);
  try {
    if (live && exitCodeOf(dir) === undefined && !cutoffOf(dir)) writeStored(join(dir, 'cutoff.json'), cutoff);
  } catch {
    // A full disk may cost the reason, but must not keep the program alive.
  }
  const runner = live ?? readRunner(dir);
  if (runner) await endTree(runner.identity, runner.tag);
}

export function hasLostLease(dir: string): boolean {
  return existsSync(join(dir, LEASE_LOST));
}
