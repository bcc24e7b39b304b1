import type { TaskRow } from '../workflow/overview.ts';
import { STATES } from '../workflow/task.ts';

/** The order of a snapshot's tasks: those that need a person first, and a queue in its own order. */
export function byStateAndPlace(a: TaskRow, b: TaskRow): number {
  return STATES.indexOf(a.state) - STATES.indexOf(b.state) || (a.place ?? 0) - (b.place ?? 0);
}
