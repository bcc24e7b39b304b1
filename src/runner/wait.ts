import { type FSWatcher, watch } from 'node:fs';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { Cutoff } from '../agents/agent.ts';
import { frequentLifeCheck } from '../processes/identity.ts';
import { stopRunner } from './runner.ts';
import { cutoffOf, exitCodeOf, runnerState } from './state.ts';

const POLL_MS = 250;
/** A runner is gone a moment after it has written its exit code. */
const LAST_MOMENTS = { polls: 100, ms: 5 };

export interface Watch {
  /** Why the program should be stopped now, if it should. */
  stopRequested(): string | undefined;
  /** Ends the watching, which then rejects, and leaves the program running. */
  signal?: AbortSignal;
}

/**
 * Waits until a runner has ended, and with it everything that it started, and passes on a request to stop.
 * `advance` takes in some new output, and says whether there may be more.
 */
export async function waitForEnd(
  dir: string,
  { stopRequested, signal }: Watch,
  advance = () => false,
): Promise<{ code?: number; cutoff?: Cutoff }> {
  const changes = new Changes(dir);
  const lives = frequentLifeCheck();
  let request: Cutoff | undefined;
  try {
    let polledAt = Number.NEGATIVE_INFINITY;
    let quickPolls = 0;
    for (;;) {
      signal?.throwIfAborted();
      // First, since somebody may be following the log.
      const isBehind = advance();
      const isEnding = exitCodeOf(dir) !== undefined && quickPolls++ < LAST_MOMENTS.polls;
      if (isEnding || performance.now() - polledAt >= POLL_MS / 2) {
        polledAt = performance.now();
        if (runnerState(dir, lives) !== 'alive') break;
        request = isEnding ? undefined : pendingStop(dir, stopRequested());
        if (request) break;
      }
      await (isBehind ? setImmediate() : isEnding ? sleep(LAST_MOMENTS.ms) : changes.next());
    }
  } finally {
    changes.close();
  }
  // Also after its end: a runner that was killed has cleaned nothing up.
  await stopRunner(dir, request);
  while (advance()) await setImmediate();
  return { code: exitCodeOf(dir), cutoff: cutoffOf(dir) ?? request };
}

/** An earlier process may have died between recording a stop and making it. */
function pendingStop(dir: string, reason: string | undefined): Cutoff | undefined {
  if (reason !== undefined) return { reason, requested: true };
  const recorded = cutoffOf(dir);
  return recorded?.requested ? recorded : undefined;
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
