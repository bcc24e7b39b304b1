import { SECOND } from '../text/time.ts';

interface Pass {
  nextInMs: number;
  failure?: string;
}

/** Stepping by the golden ratio leaves any number of points evenly spread. */
const GOLDEN = 0.618_033_988_75;
const START_GAP_MS = 25;
/** A longer timer would overflow and fire at once. */
const LONGEST_WAIT = 2 ** 31 - 1;

/** Gives each instance its own tick timer, so that none can delay another. */
export class Scheduler {
  #added = 0;
  #nextStartAt = 0;

  /** First ticks follow closely on each other; from the second on they are spread over the interval. */
  add<Result extends Pass>(tick: () => Promise<Result>): TickTimer<Result> {
    const startsIn = Math.max(0, this.#nextStartAt - performance.now());
    this.#nextStartAt = performance.now() + startsIn + START_GAP_MS;
    return new TickTimer(tick, startsIn, 1 - ((this.#added++ * GOLDEN) % 1));
  }
}

/** One instance's ticks: never two at once, and all the wake-ups during one collapse into the next. */
export class TickTimer<Result extends Pass> {
  /** In epoch milliseconds; absent during a tick. */
  nextAt?: number;
  readonly #tick: () => Promise<Result>;
  #phase?: number;
  #timer?: NodeJS.Timeout;
  #running?: Promise<Result>;
  #queued?: Promise<Result | undefined>;
  #stopped = false;

  /** `tick` never rejects. */
  constructor(tick: () => Promise<Result>, startsIn: number, phase: number) {
    this.#tick = tick;
    this.#phase = phase;
    this.#wakeIn(startsIn);
  }

  /** Gives the result of a tick that began after this call; nothing if it was stopped first. */
  wake(): Promise<Result | undefined> {
    this.#queued ??= Promise.resolve(this.#running).then(() => {
      this.#queued = undefined;
      if (this.#stopped) return undefined;
      this.#running = this.#run();
      return this.#running;
    });
    return this.#queued;
  }

  /** Resolves once it has ticked at least once and the latest tick is over. */
  async settled(): Promise<void> {
    await (this.#queued ?? this.#running ?? this.wake());
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  async #run(): Promise<Result> {
    clearTimeout(this.#timer);
    this.nextAt = undefined;
    const result = await this.#tick();
    const early = result.failure ? undefined : this.#phase;
    this.#phase = undefined;
    this.#wakeIn(early ? Math.min(result.nextInMs, Math.max(SECOND, result.nextInMs * early)) : result.nextInMs);
    return result;
  }

  #wakeIn(ms: number): void {
    if (this.#stopped) return;
    const now = Date.now();
    // Waking the process costs more than an idle tick does, so the ticks of one second share a wake-up.
    this.nextAt = now + ms - (ms > 5 * SECOND ? (now + ms) % SECOND : 0);
    this.#timer = setTimeout(() => void this.wake(), Math.min(this.nextAt - now, LONGEST_WAIT));
  }
}
