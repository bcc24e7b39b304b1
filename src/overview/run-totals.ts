import * as z from 'zod';
import { dayOf } from '../text/time.ts';
import { NO_SPEND, Spend, totalSpend } from '../workflow/agent-result.ts';
import type { RunRow } from './rows.ts';

export const Total = Spend.extend({ name: z.string(), runs: z.number() });
export type Total = z.infer<typeof Total>;

export const RunTotals = z.object({ byInstance: z.array(Total), byAccount: z.array(Total), byDay: z.array(Total) });
export type RunTotals = z.infer<typeof RunTotals>;

/** `runs` are newest first, and newer than those that `earlier` adds up. */
export function totalsOf(runs: RunRow[], ...earlier: RunTotals[]): RunTotals {
  const by = (key: keyof RunTotals, nameOf: (run: RunRow) => string): Total[] =>
    addedUp([...runs.map((run) => ({ ...run, name: nameOf(run), runs: 1 })), ...earlier.flatMap((all) => all[key])]);
  return {
    byInstance: by('byInstance', (run) => run.instance),
    byAccount: by('byAccount', (run) => run.account ?? 'none'),
    byDay: by('byDay', (run) => dayOf(Date.parse(run.startedAt))).sort((a, b) => (a.name < b.name ? 1 : -1)),
  };
}

export function countOf({ byInstance }: RunTotals): number {
  return byInstance.reduce((count, { runs }) => count + runs, 0);
}

function addedUp(parts: Total[]): Total[] {
  const totals = new Map<string, Total>();
  for (const part of parts) {
    const { name } = part;
    const total = totals.get(name) ?? { runs: 0, ...NO_SPEND };
    totals.set(name, { name, runs: total.runs + part.runs, ...totalSpend([total, part]) });
  }
  return [...totals.values()];
}
