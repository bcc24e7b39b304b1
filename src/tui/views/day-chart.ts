import type { RunRow } from '../../overview/rows.ts';
import { dayOf } from '../../text/time.ts';
import { counted, dollars } from '../../text/words.ts';
import type { Fill } from '../screen/layout.tsx';
import { bold, type Colour, dim, fit, type Line, span, tinted } from '../screen/text.ts';
import { lastResult } from '../store/last-result.ts';
import { clamp } from '../store/scroll.ts';
import type { Store } from '../store/store.ts';

const GOOD = ['delivered', 'answered', 'passed'];
const BAD = ['failed', 'rejected', 'stopped'];
const DAY_WIDTH = 10;
const EIGHTHS = ' ▁▂▃▄▅▆▇█';

export function colourOf(outcome: string): Colour {
  if (outcome === 'running') return 'cyan';
  return GOOD.includes(outcome) ? 'green' : BAD.includes(outcome) ? 'red' : 'yellow';
}

/** Cost as a bar for each of the last days, with the outcomes under it. It counts the runs that the filter shows. */
export function dayChart(store: Store): Fill {
  const totalsOf = lastResult(totalsByDay);
  return ({ width, height }) => {
    const totals = totalsOf(store.runs.rows);
    const days = lastDays(store.clock.now, Math.floor(width / DAY_WIDTH)).map((day) => ({
      day,
      ...NONE,
      ...totals.get(day),
    }));
    const across = (cell: (day: (typeof days)[number]) => Line) => days.flatMap((day) => fit(cell(day), DAY_WIDTH));
    const highest = Math.max(0.01, ...days.map(({ cost }) => cost));
    const barRows = height - 3;
    const bars = Array.from({ length: barRows }, (_, row) =>
      across(({ cost }) => {
        const eighths = Math.ceil((cost / highest) * barRows * 8) - (barRows - 1 - row) * 8;
        return [tinted(EIGHTHS.charAt(clamp(eighths, 0, 8)).repeat(6), 'cyan')];
      }),
    );
    const count = (amount: number, mark: string, colour: Colour) => tinted(amount ? `${amount}${mark} ` : '', colour);
    const sum = (field: 'cost' | 'estimated' | 'runs') => days.reduce((total, day) => total + day[field], 0);
    return {
      title: [bold('By day'), dim(` · ${counted(sum('runs'), 'run')} · ${dollars(sum('cost'), sum('estimated'))}`)],
      note: [
        tinted('✓', 'green'),
        dim(' done  '),
        tinted('✗', 'red'),
        dim(' failed  '),
        tinted('~', 'yellow'),
        dim(' other'),
      ],
      lines: [
        ...bars,
        across(({ cost, estimated, runs }) => [runs ? span(dollars(cost, estimated)) : dim('·')]),
        across(({ good, bad, runs }) => [
          count(good, '✓', 'green'),
          count(bad, '✗', 'red'),
          tinted(runs > good + bad ? `${runs - good - bad}~` : '', 'yellow'),
        ]),
        across(({ day }) => [day === dayOf(store.clock.now) ? bold('today') : dim(day.slice(5))]),
      ],
    };
  };
}

const NONE = { cost: 0, estimated: 0, runs: 0, good: 0, bad: 0 } as const;

function totalsByDay(runs: readonly RunRow[]) {
  const totals = new Map<string, Record<keyof typeof NONE, number>>();
  for (const { startedAt, costUsd, estimatedUsd = 0, outcome } of runs) {
    const day = dayOf(Date.parse(startedAt));
    const total = totals.get(day) ?? { ...NONE };
    totals.set(day, {
      cost: total.cost + costUsd,
      estimated: total.estimated + estimatedUsd,
      runs: total.runs + 1,
      good: total.good + Number(GOOD.includes(outcome)),
      bad: total.bad + Number(BAD.includes(outcome)),
    });
  }
  return totals;
}

function lastDays(now: number, count: number): string[] {
  const today = new Date(now).getDate();
  return Array.from({ length: count }, (_, index) => dayOf(new Date(now).setDate(today + index + 1 - count)));
}
