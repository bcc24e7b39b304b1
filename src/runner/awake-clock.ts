import { join } from 'node:path';
import * as z from 'zod';
import { readStored, writeStored } from '../storage/stored.ts';
import { SECOND } from '../workflow/time.ts';

/** The clock is read several times a second, so a longer gap means that the machine was asleep. */
const LONGEST_GAP = 5 * SECOND;

const Asleep = z.object({ ms: z.number() });

/** The same in every process until the next boot, and deaf to changes of the date. On macOS it runs on in sleep. */
export function monotonicMs(): number {
  return Number(process.hrtime.bigint() / 1_000_000n);
}

/** Tells how long a run has been awake. The sleep that it notices is kept in `dir`, for the run's next watcher. */
export function awakeClock(dir: string, since: number, now = monotonicMs): () => number {
  const path = join(dir, 'asleep.json');
  let asleep = readStored(path, Asleep)?.ms ?? 0;
  let last = now();
  return () => {
    const gap = now() - last;
    last += gap;
    if (gap > LONGEST_GAP) {
      asleep += gap;
      writeStored(path, { ms: asleep });
    }
    return last - since - asleep;
  };
}
