import { dayOf } from '../text/time.ts';
import type { Cost } from '../workflow/agent-result.ts';
import { type Run, spendOf } from '../workflow/run.ts';

/** What budgets need to know of a run. */
export interface RunCost {
  agent: Run['agent'];
  endedOn?: string;
  cost: Cost;
  /** What its account has been charged, and on which day. */
  charges: (Cost & { day: string })[];
}

export function costOf(run: Run | undefined): RunCost | undefined {
  if (!run) return undefined;
  const { agent, startedAt, endedAt, chargedAt = endedAt ?? startedAt, summaries, corrections, ending } = run;
  const day = (time: string): string => dayOf(Date.parse(time));
  return {
    agent,
    endedOn: endedAt && day(endedAt),
    cost: spendOf(run),
    charges: [
      ...(summaries ? [{ ...summaries, day: day(startedAt) }] : []),
      ...(corrections ? [{ ...corrections.spend, day: day(corrections.stoppedAt) }] : []),
      ...(ending ? [{ ...ending.spend, day: day(chargedAt) }] : []),
    ],
  };
}
