import type { Phase } from '../agents/agent.ts';
import { SECOND, shortDuration } from '../text/time.ts';
import type { AgentKind } from '../workflow/agent-result.ts';
import { awakeClock } from './awake-clock.ts';

const MEGABYTE = 1024 * 1024;
const MAX_OUTPUT_BYTES = 256 * MEGABYTE;
/** A build or a test suite is silent for much longer than a model. */
const TOOL_PATIENCE = 4;
const AFTER_RESULT_MS = 10 * SECOND;
/** For a longer wait the account rests instead, and the task is free for another. */
const BEFORE_RETRY_MS = 45 * SECOND;

/** What a runner holds its program to. */
export interface Limits {
  timeoutMs: number;
  /** How long an agent may be silent while it thinks. Without this and `agent`, silence is no fault. */
  stallMs?: number;
  /** Whose stream the program prints, which tells whether it thinks, waits for a tool or has finished. */
  agent?: AgentKind;
  maxOutputBytes?: number;
}

/** Is told what a program does, and says when it has had enough. */
export class Watchdog {
  readonly #limits: Limits;
  readonly #awake: () => number;
  #phase?: Phase;
  #bytes = 0;
  #heardAt = 0;
  #finishedAt?: number;

  constructor(limits: Limits, awake = awakeClock()) {
    this.#limits = limits;
    this.#awake = awake;
  }

  /** Whether these bytes of output are still to be kept. */
  admit(bytes: number): boolean {
    if (this.flood()) return false;
    this.#bytes += bytes;
    this.#heardAt = this.#awake();
    return true;
  }

  /** Silence is judged only once the phase is known. */
  enter(phase: Phase): void {
    this.#phase = phase;
    this.#finishedAt = phase === 'finished' ? (this.#finishedAt ?? this.#awake()) : undefined;
  }

  flood(): string | undefined {
    const { maxOutputBytes = MAX_OUTPUT_BYTES } = this.#limits;
    return this.#bytes > maxOutputBytes ? `printed more than ${Math.round(maxOutputBytes / MEGABYTE)} MB` : undefined;
  }

  /** The limit that the program has broken, if any. */
  broken(): string | undefined {
    const { timeoutMs } = this.#limits;
    const now = this.#awake();
    return this.flood() ?? (now > timeoutMs ? `ran out of time after ${shortDuration(timeoutMs)}` : this.#stall(now));
  }

  #stall(now: number): string | undefined {
    const { stallMs } = this.#limits;
    if (stallMs === undefined || !this.#phase) return undefined;
    // Not by silence: a server that it started may go on printing.
    if (this.#finishedAt !== undefined) {
      return now - this.#finishedAt > Math.min(stallMs, AFTER_RESULT_MS) ? 'stayed on after its result' : undefined;
    }
    const patience = {
      thinking: stallMs,
      finished: stallMs,
      'in-tool': stallMs * TOOL_PATIENCE,
      waiting: Math.min(stallMs, BEFORE_RETRY_MS),
    }[this.#phase];
    return now - this.#heardAt > patience ? `stalled: it was silent for ${shortDuration(patience)}` : undefined;
  }
}
