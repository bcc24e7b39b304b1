import { SECOND } from '../text/time.ts';
import { compose, type Frame } from './screen/frame.ts';
import { layOut } from './screen/layout.tsx';
import type { Terminal } from './screen/terminal.ts';
import { lastResult } from './store/last-result.ts';
import type { Store } from './store/store.ts';
import { app } from './views/app.tsx';
import { shapeOf } from './views/shape.ts';

/** News from the supervisor is painted at most this often. */
const BATCH_MS = 100;

/** Decides when the store is drawn, and how much of it. */
export class Painter {
  readonly #store: Store;
  readonly #terminal: Terminal;
  readonly #layout = lastResult((_shape: string) => layOut(app(this.#store, shapeOf(this.#store)), this.#store.size));
  #still: Frame['still'] | undefined;
  #paintedAt = 0;
  #immediate: NodeJS.Immediate | undefined;
  #batch: NodeJS.Timeout | undefined;
  #alarm: NodeJS.Timeout | undefined;

  constructor(store: Store, terminal: Terminal) {
    this.#store = store;
    this.#terminal = terminal;
  }

  /** As soon as every key of this chunk has been dealt with. */
  now(): void {
    this.#still = undefined;
    this.#immediate ??= setImmediate(() => this.#paint());
  }

  soon(what: 'everything' | 'the log'): void {
    if (what === 'everything') this.#still = undefined;
    this.#batch ??= setTimeout(() => this.#paint(), Math.max(0, this.#paintedAt + BATCH_MS - performance.now()));
  }

  #paint(): void {
    clearImmediate(this.#immediate);
    clearTimeout(this.#batch);
    this.#immediate = this.#batch = undefined;
    this.#paintedAt = performance.now();
    const store = this.#store;
    const whole = !this.#still;
    if (whole) store.beginFrame(this.#terminal.size);
    const frame = compose(this.#layout(JSON.stringify(shapeOf(store))), store.size.height, this.#still);
    this.#still = frame.still;
    this.#terminal.draw(frame);
    if (whole) this.#wakeAt(store.clock.staleAt);
  }

  /** On a whole second, so that the ages of many rows change together. */
  #wakeAt(time: number): void {
    clearTimeout(this.#alarm);
    this.#alarm = setTimeout(() => this.now(), Math.ceil(time / SECOND) * SECOND - Date.now()).unref();
  }
}
