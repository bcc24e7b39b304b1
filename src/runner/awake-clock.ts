import { SECOND } from '../text/time.ts';

/** The clock is read several times a second, so a longer gap means that the machine was asleep. */
const LONGEST_GAP = 5 * SECOND;

/** The same in every process until the next boot, and deaf to changes of the date. On macOS it runs on in sleep. */
export function monotonicMs(): number {
  return Number(process.hrtime.bigint() / 1_000_000n);
}

/** Tells how long the machine has been awake since this call. */
export function awakeClock(now = monotonicMs): () => number {
  let awake = 0;
  let last = now();
  return () => {
    const gap = now() - last;
    last += gap;
    if (gap <= LONGEST_GAP) awake += gap;
    return awake;
  };
}
