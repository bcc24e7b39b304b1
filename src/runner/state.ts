// What a runner's folder says. A file that is missing or damaged says nothing: above all, not that the runner is dead.
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import type { Cutoff } from '../agents/agent.ts';
import { BOOT_ID, isAlive, ProcessIdentity } from '../processes/identity.ts';
import { processTable } from '../processes/process-table.ts';
import { RUN_TAG } from '../processes/tree.ts';
import { hasCode } from '../text/errors.ts';
import { sizeOf } from './output.ts';
import { RUNNER_NAME } from './start-request.ts';

const RunnerRecord = z.object({
  identity: ProcessIdentity,
  tag: z.string(),
  /** On the machine's monotonic clock. */
  spawnedAt: z.number(),
  timeZone: z.string().optional(),
  sessionFolder: z.string().optional(),
});
export type RunnerRecord = z.infer<typeof RunnerRecord>;
type LiveRunner = Pick<RunnerRecord, 'identity' | 'tag'>;

const StoredCutoff = z.object({ reason: z.string(), requested: z.boolean() });

/** A runner that waits for the word to start is alive: the word may already be on its way. */
export function runnerState(dir: string, lives = isAlive): 'unstarted' | 'alive' | 'ended' {
  if (!existsSync(dir)) return 'unstarted';
  if (liveRunner(dir, lives)) return 'alive';
  const hasRun = existsSync(join(dir, 'started')) || existsSync(join(dir, 'exit')) || sizeOf(join(dir, 'stream')) > 0;
  return hasRun ? 'ended' : 'unstarted';
}

export function liveRunner(dir: string, lives = isAlive): LiveRunner | undefined {
  const record = readRunner(dir);
  if (record && lives(record.identity)) return record;
  const isOver = record && exitCodeOf(dir) !== undefined;
  const wasSpawned = existsSync(join(dir, 'stream')) || existsSync(join(dir, 'started'));
  return wasSpawned && !isOver ? findByArguments(dir) : undefined;
}

function findByArguments(dir: string): LiveRunner | undefined {
  for (const { pid, group, startTime, commandLine, variable } of processTable.scan()) {
    if (pid !== group || !`${commandLine()} `.includes(` ${RUNNER_NAME} ${resolve(dir)} `)) continue;
    const tag = variable(RUN_TAG);
    if (tag) return { identity: { pid, startTime, bootId: BOOT_ID }, tag };
  }
  return undefined;
}

export function readRunner(dir: string): RunnerRecord | undefined {
  return readJson(join(dir, 'runner.json'), RunnerRecord);
}

export function cutoffOf(dir: string): Cutoff | undefined {
  return readJson(join(dir, 'cutoff.json'), StoredCutoff);
}

export function exitCodeOf(dir: string): number | undefined {
  const text = read(join(dir, 'exit'));
  return /^\d+\n$/.test(text) ? Number(text) : undefined;
}

function readJson<T>(path: string, schema: z.ZodType<T>): T | undefined {
  const text = read(path);
  try {
    return text ? schema.parse(JSON.parse(text)) : undefined;
  } catch {
    return undefined;
  }
}

function read(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'EISDIR', 'EACCES')) return '';
    throw error;
  }
}
