// The order and the counts of the tasks that the operator sees.

import { byPriority } from '../workflow/priority.ts';
import { STATES } from '../workflow/task.ts';
import type { Tally, TaskRow } from './rows.ts';

/** Those that need a person first, and a queue in its own order. */
export function byUrgency(a: TaskRow, b: TaskRow): number {
  if (a.state !== b.state) return STATES.indexOf(a.state) - STATES.indexOf(b.state);
  return (
    Number(!a.place) - Number(!b.place) ||
    (a.place ? byPriority(a.priority, b.priority) : 0) ||
    (a.place ?? 0) - (b.place ?? 0) ||
    compareText(a.instance, b.instance) ||
    a.id.length - b.id.length ||
    compareText(a.id, b.id)
  );
}

export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

export function tally(tasks: readonly TaskRow[]): Tally {
  const states: Tally['states'] = {};
  let longestRef = 0;
  let running = 0;
  for (const { state, ref, run } of tasks) {
    if (run || state === 'running') running += 1;
    states[state] = (states[state] ?? 0) + 1;
    longestRef = Math.max(longestRef, ref.length);
  }
  return { total: tasks.length, states, running, longestRef };
}
