import { HOUR } from '../text/time.ts';
import { PRIORITIES, type Priority } from './task.ts';

/** Longer than a night, so that a night's order is that of its priorities. */
const PROMOTED_AFTER = 12 * HOUR;

/** Among instances that wait, the lowest goes first. One that starts nothing for long moves up, so none starves. */
export function rankOf(priority: Priority | undefined, waitedMs: number): number {
  return Math.max(0, PRIORITIES.indexOf(priority ?? 'normal') - Math.floor(waitedMs / PROMOTED_AFTER));
}
