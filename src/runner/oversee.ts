import { type FSWatcher, watch } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Cutoff } from '../agents/agent.ts';
import { shortDuration } from '../workflow/time.ts';
import { awakeClock } from './awake-clock.ts';
import { sizeOf } from './output.ts';
import { cutoffOf, exitCodeOf, readRunner, runnerState, stopRunner } from './runner.ts';

const POLL_MS = 250;
const MEGABYTE = 1024 * 1024;
export const MAX_OUTPUT_BYTES = 256 * MEGABYTE;

export interface Watch {
  timeoutMs?: number;
  /** Why the program should be stopped now, if it should. */
  stopRequested(): string | undefined;
  maxOutputBytes?: number;
  /** Ends the watching, which then rejects, and leaves the program running. */
  signal?: AbortSignal;
}

interface Observer {
  /** Takes in some new output, and says whether there may be more. */
  advance?(): boolean;
  /** Why the program has had long enough, if it has. */
  judge?(time: { awakeMs: number; silentMs: number }): string | undefined;
}

/** Holds a runner to its limits until it has ended, and with it everything that it started. */
export async function oversee(
  dir: string,
  limits: Watch,
  observer: Observer = {},
): Promise<{ code?: number; cutoff?: Cutoff }> {
  const findCutoff = limitChecker(dir, limits, observer);
  const changes = new Changes(dir);
  let cutoff: Cutoff | undefined;
  try {
    let polledAt = Number.NEGATIVE_INFINITY;
    for (;;) {
      limits.signal?.throwIfAborted();
      // First, since somebody may be following the log.
      const isBehind = observer.advance?.();
      if (exitCodeOf(dir) !== undefined) break;
      if (performance.now() - polledAt >= POLL_MS / 2) {
        polledAt = performance.now();
        if (runnerState(dir) !== 'alive') break;
        // An earlier watcher may have died between deciding to stop it and doing so.
        cutoff = cutoffOf(dir) ?? findCutoff();
        if (cutoff) break;
      }
      await (isBehind ? setImmediate() : changes.next());
    }
  } finally {
    changes.close();
  }
  await stopRunner(dir, cutoff);
  while (observer.advance?.()) await setImmediate();
  return { code: exitCodeOf(dir), cutoff: cutoffOf(dir) ?? cutoff };
}

function limitChecker(dir: string, limits: Watch, observer: Observer): () => Cutoff | undefined {
  const { timeoutMs = Number.POSITIVE_INFINITY, maxOutputBytes = MAX_OUTPUT_BYTES } = limits;
  const awake = awakeClock(dir, readRunner(dir)?.spawnedAt ?? 0);
  let heard = { bytes: -1, at: 0 };

  const brokenLimit = () => {
    const now = awake();
    const bytes = sizeOf(join(dir, 'stream')) + sizeOf(join(dir, 'stderr'));
    if (bytes !== heard.bytes) heard = { bytes, at: now };
    if (bytes > maxOutputBytes) return `printed more than ${Math.round(maxOutputBytes / MEGABYTE)} MB`;
    if (now > timeoutMs) return `ran out of time after ${shortDuration(timeoutMs)}`;
    return observer.judge?.({ awakeMs: now, silentMs: now - heard.at });
  };
  return () => {
    const request = limits.stopRequested();
    const reason = request ?? brokenLimit();
    return reason === undefined ? undefined : { reason, requested: request !== undefined };
  };
}

/** Wakes at once for a change in the folder, and at every poll, which is all there is once watches run out. */
class Changes {
  private wake = () => {};
  private readonly timer = setInterval(() => this.wake(), POLL_MS);
  private readonly watcher?: FSWatcher;

  constructor(dir: string) {
    try {
      this.watcher = watch(dir, () => this.wake()).on('error', () => this.wake());
    } catch {
      this.watcher = undefined;
    }
  }

  next(): Promise<void> {
    return new Promise((resolve) => {
      this.wake = resolve;
    });
  }

  close(): void {
    clearInterval(this.timer);
    this.watcher?.close();
  }
}
