import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import lockfile from 'proper-lockfile';
import { hasCode } from '../text/errors.ts';

const LONGEST_WAIT_MS = 10;

/**
 * Lets contenders for a claim through one at a time, so that they seldom race. Safety does not rest on it: two
 * processes can both take over a stale proper-lockfile lock. So one that is stopped or dead in here is not waited for.
 */
export async function withOuterLock<T>(dir: string, step: () => T): Promise<T> {
  const path = join(dir, 'turnstile');
  const giveUpAt = performance.now() + LONGEST_WAIT_MS;
  let entered = enter(path);
  while (!entered && performance.now() < giveUpAt) {
    await sleep(1);
    entered = enter(path);
  }
  try {
    return step();
  } finally {
    if (entered) entered();
    else rmSync(path, { recursive: true, force: true });
  }
}

function enter(path: string): (() => void) | undefined {
  try {
    return lockfile.lockSync(path, { lockfilePath: path, realpath: false });
  } catch (error) {
    // ENOENT: an impatient contender cleared it at the moment that it was made.
    if (hasCode(error, 'ELOCKED', 'ENOENT')) return undefined;
    throw error;
  }
}
