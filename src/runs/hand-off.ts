import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../text/time.ts';
import type { Phase } from '../workflow/run.ts';

const PHASES: Phase[] = ['gathering', 'claiming', 'launching'];
const LONGEST = 10 * SECOND;
const PAUSE_MS = 25;

/**
 * An account's passing from one run to the next. The account is idle meanwhile, so other work leaves the processor to
 * that, though not for long.
 */
export class HandOff {
  readonly #isAnyIn: (...phases: Phase[]) => boolean;
  #isLooking = false;
  #since?: number;

  constructor(isAnyIn: (...phases: Phase[]) => boolean) {
    this.#isAnyIn = isAnyIn;
  }

  /** For the part of a tick that finds the next runs and starts them. */
  async during<T>(look: () => Promise<T>): Promise<T> {
    this.#isLooking = true;
    try {
      return await look();
    } finally {
      this.#isLooking = false;
    }
  }

  /** For the rest of a tick, which need not wait: the run wakes the instance afterwards. */
  isUnderWay(): boolean {
    this.#since = this.#isAnyIn(...PHASES) ? (this.#since ?? Date.now()) : undefined;
    return this.#since !== undefined && Date.now() - this.#since < LONGEST;
  }

  async giveWay(signal: AbortSignal): Promise<void> {
    const giveUpAt = Date.now() + LONGEST;
    // The first pause lets the tick begin that the run has just asked for.
    do await sleep(PAUSE_MS, undefined, { signal });
    while ((this.#isLooking || this.#isAnyIn(...PHASES)) && Date.now() < giveUpAt);
  }
}
