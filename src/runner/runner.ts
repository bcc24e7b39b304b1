import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import * as z from 'zod';
import type { Cutoff } from '../agents/agent.ts';
import { identify, isAlive, ProcessIdentity } from '../locks/identity.ts';
import { endTree, RUN_TAG } from '../locks/tree.ts';
import type { Confined } from '../sandbox/access.ts';
import { readText } from '../storage/files.ts';
import { readStored, writeStored } from '../storage/stored.ts';
import { monotonicMs } from './awake-clock.ts';
import type { Limits } from './limits.ts';

/** The gate is a line on stdin, so the parent's death closes it. The trap lets the shell record a TERM's exit code. */
const SCRIPT = `
ccloop_dir=$1; shift
read -r ccloop_gate || exit
trap : TERM
: >"$ccloop_dir/started"
(exec "$@") <"$ccloop_dir/prompt" >>"$ccloop_dir/stream" 2>>"$ccloop_dir/stderr"
echo $? >"$ccloop_dir/exit"`;

const LEASE_LOST = 'lease-lost';

const RunnerRecord = z.object({
  identity: ProcessIdentity,
  tag: z.string(),
  /** On the machine's monotonic clock. */
  spawnedAt: z.number(),
  timeZone: z.string().optional(),
});
export type RunnerRecord = z.infer<typeof RunnerRecord>;

const StoredCutoff = z.object({ reason: z.string(), requested: z.boolean() });

export interface Runner {
  identity: ProcessIdentity;
  tag: string;
  lossMark: string;
  start(): void;
  /** Sends the runner away with nothing run. After `start` it does nothing. */
  abort(): void;
}

/** A detached shell, recorded in `dir`, that runs the program once it is told to and outlives this process. */
export async function spawnRunner(
  dir: string,
  program: Confined & { input?: string; limits: Limits },
): Promise<Runner> {
  const { wrapper, argv, cwd, env, input = '' } = program;
  if (runnerState(dir) !== 'unstarted') throw new Error(`${dir} already holds a run. Use a new folder.`);
  mkdirSync(dir, { recursive: true });
  for (const name of ['cutoff.json', 'asleep.json', LEASE_LOST]) rmSync(join(dir, name), { force: true });
  for (const [name, text] of Object.entries({ prompt: input, stream: '', stderr: '' })) {
    writeFileSync(join(dir, name), text, { mode: 0o600 });
  }

  const tag = randomUUID();
  const shell = execa('/bin/sh', ['-c', SCRIPT, 'ccloop-runner', resolve(dir), ...wrapper, ...argv], {
    cwd,
    env: { ...env, [RUN_TAG]: tag },
    extendEnv: false,
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    reject: false,
  });
  const identity = shell.pid === undefined ? undefined : identify(shell.pid);
  if (!identity) throw new Error(`Could not start ${argv[0]} in ${cwd}: ${(await shell).originalMessage}`);
  shell.unref();

  const gate = shell.stdin;
  try {
    writeStored(join(dir, 'runner.json'), { identity, tag, spawnedAt: monotonicMs(), timeZone: env.TZ });
  } catch (error) {
    gate.end();
    throw error;
  }
  return {
    identity,
    tag,
    lossMark: resolve(dir, LEASE_LOST),
    start() {
      if (gate.writable) gate.end('go\n');
    },
    abort() {
      if (gate.writableEnded) return;
      gate.end();
      rmSync(join(dir, 'runner.json'), { force: true });
    },
  };
}

/** A runner that waits at its gate is alive: the word to start may already be on its way. */
export function runnerState(dir: string): 'unstarted' | 'alive' | 'ended' {
  if (exitCodeOf(dir) !== undefined) return 'ended';
  const record = readRunner(dir);
  if (record && isAlive(record.identity)) return 'alive';
  return existsSync(join(dir, 'started')) ? 'ended' : 'unstarted';
}

/** Ends the program and all its descendants. Whoever watches `dir`, now or later, reads the reason as its ending. */
export async function stopRunner(
  dir: string,
  cutoff: Cutoff = { reason: 'was stopped', requested: true },
): Promise<void> {
  const record = readRunner(dir);
  if (!record) return;
  try {
    if (runnerState(dir) === 'alive' && !cutoffOf(dir)) writeStored(join(dir, 'cutoff.json'), cutoff);
  } catch {
    // A full disk may cost the reason, but must not keep the program alive.
  }
  await endTree(record.identity, record.tag);
}

export function readRunner(dir: string): RunnerRecord | undefined {
  return readStored(join(dir, 'runner.json'), RunnerRecord);
}

export function cutoffOf(dir: string): Cutoff | undefined {
  return readStored(join(dir, 'cutoff.json'), StoredCutoff);
}

export function hasLostLease(dir: string): boolean {
  return existsSync(join(dir, LEASE_LOST));
}

export function exitCodeOf(dir: string): number | undefined {
  const text = readText(join(dir, 'exit')) ?? '';
  return /^\d+\n$/.test(text) ? Number(text) : undefined;
}
