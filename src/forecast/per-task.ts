import type { Pace } from '../overview/rows.ts';
import { type Run, spendOf } from '../workflow/run.ts';

/** Fewer would make a guess look like a forecast. */
const FEWEST_TASKS = 3;

/** The mean of what these runs' tasks took, further attempts and reviews included. */
export function perTask(runs: Run[]): Pace['perTask'] {
  const ended = runs.filter(({ agent, endedAt }) => agent && endedAt);
  const judged = ended.filter(({ role, outcome }) => role === 'author' && outcome && outcome.cause !== 'postponed');
  const tasks = new Set(judged.map(({ task }) => task.id));
  if (tasks.size < FEWEST_TASKS) return undefined;
  const counted = ended.filter(({ task }) => tasks.has(task.id));
  const mean = (of: (run: Run) => number) => counted.reduce((sum, run) => sum + of(run), 0) / tasks.size;
  const until = ({ startedAt }: Run, end = startedAt) => Math.max(0, Date.parse(end) - Date.parse(startedAt));
  return {
    ms: Math.round(mean((run) => until(run, run.endedAt))),
    agentMs: Math.round(mean((run) => until(run, run.chargedAt ?? run.endedAt))),
    usd: mean((run) => spendOf(run).costUsd),
  };
}
