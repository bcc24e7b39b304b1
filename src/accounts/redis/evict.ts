import { writeFileSync } from 'node:fs';
import { isAlive } from '../../processes/identity.ts';
import { endTree } from '../../processes/tree.ts';
import type { LeaseRunner } from '../store.ts';

/** Ends a runner whose lease is lost. */
export async function evict(runner: LeaseRunner | undefined, graceMs?: number): Promise<void> {
  if (!runner || !isAlive(runner.identity)) return;
  try {
    if (runner.lossMark) writeFileSync(runner.lossMark, '');
  } catch {
    // A full disk may cost the reason, but must not keep the agent alive.
  }
  await endTree(runner.identity, runner.tag, graceMs);
}
