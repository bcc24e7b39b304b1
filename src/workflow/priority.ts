import { HOUR } from '../text/time.ts';
import type { Priority } from './task.ts';

const RANKS: Record<Priority, number> = { urgent: 0, high: 1, normal: 2, low: 3 };

/** Longer than a night, so that a night's order is that of its priorities. */
const PROMOTED_AFTER = 12 * HOUR;

/** Below 0 if `a` goes first. */
export function byPriority(a: Priority = 'normal', b: Priority = 'normal'): number {
  return RANKS[a] - RANKS[b];
}

/** Among instances that wait, the lowest goes first. One that starts nothing for long moves up, so none starves. */
export function rankOf(priority: Priority | undefined, waitedMs: number): number {
  return Math.max(0, RANKS[priority ?? 'normal'] - Math.floor(waitedMs / PROMOTED_AFTER));
}
