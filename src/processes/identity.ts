import * as z from 'zod';
import { exists, processTable } from './process-table.ts';

/** Names one process for good: a pid alone is given out again. */
export const ProcessIdentity = z.object({
  pid: z.number().int().positive(),
  startTime: z.string(),
  bootId: z.string(),
});
export type ProcessIdentity = z.infer<typeof ProcessIdentity>;

export const BOOT_ID = processTable.bootId();
const SELF = identify(process.pid);

export function identify(pid: number): ProcessIdentity | undefined {
  const row = processTable.row(pid);
  return row && { pid, startTime: row.startTime, bootId: BOOT_ID };
}

export function self(): ProcessIdentity {
  if (!SELF) throw new Error('ccloop cannot see its own process. It needs /proc on Linux, and ps on macOS.');
  return SELF;
}

/** A stopped process is alive; a zombie is dead. */
export function isAlive({ pid, startTime, bootId }: ProcessIdentity): boolean {
  return bootId === BOOT_ID && (pid === process.pid ? SELF : identify(pid))?.startTime === startTime;
}

/** `isAlive` for a loop that asks several times a second. On macOS each real look starts a program. */
export function frequentLifeCheck(): typeof isAlive {
  const seenAt = new Map<string, number>();
  return (identity) => {
    const key = JSON.stringify(identity);
    const sinceSeen = performance.now() - (seenAt.get(key) ?? Number.NEGATIVE_INFINITY);
    if (sinceSeen < processTable.rowIntervalMs && exists(identity.pid)) return true;
    const alive = isAlive(identity);
    if (alive) seenAt.set(key, performance.now());
    else seenAt.delete(key);
    return alive;
  };
}
