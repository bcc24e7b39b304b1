import { setTimeout as sleep } from 'node:timers/promises';
import { doubling } from '../text/time.ts';
import { tryClaim } from './claims.ts';

const LONGEST_PAUSE_MS = 24;

/** Does the work while no other caller, in any process, holds `dir`. A holder's death frees it. Not re-entrant. */
export async function withMutex<T>(dir: string, work: () => T | Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    const held = await tryClaim(dir);
    if (held) {
      try {
        return await work();
      } finally {
        await held.release();
      }
    }
    await sleep(Math.random() * doubling(2, tries, LONGEST_PAUSE_MS));
  }
}
