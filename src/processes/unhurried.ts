import { setImmediate } from 'node:timers/promises';

const LONGEST_STRETCH_MS = 10;

/** For a long loop of synchronous work: every few milliseconds the rest of the process gets its turn. */
export async function* unhurried<T>(items: Iterable<T>): AsyncGenerator<T> {
  let since = performance.now();
  for (const item of items) {
    yield item;
    if (performance.now() - since < LONGEST_STRETCH_MS) continue;
    await setImmediate();
    since = performance.now();
  }
}
