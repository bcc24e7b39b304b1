import type { AccountRow } from '../../overview/rows.ts';
import { dollars } from '../../text/words.ts';
import type { Content, Size } from '../screen/layout.tsx';
import { type Colour, dim, type Line, span, tinted } from '../screen/text.ts';
import { clamp } from '../store/scroll.ts';
import type { Store } from '../store/store.ts';
import { ListWithDetails } from './list-with-details.tsx';
import { logPreview } from './logs.tsx';
import { ago, type Describe, dotted, facts, timeOfDay, until } from './parts.ts';
import type { ViewProps } from './shape.ts';
import { type Column, table, widest } from './table.ts';

const COLOURS: Record<AccountRow['state'], Colour | undefined> = {
  free: undefined,
  busy: 'green',
  resting: 'yellow',
  parked: 'red',
  unreachable: 'red',
};

type UsageWindow = NonNullable<AccountRow['windows']>['weekly'];

export function Accounts({ store, shape }: ViewProps) {
  const list = (size: Size) => accountTable(store, size);
  return (
    <ListWithDetails
      store={store}
      shape={shape}
      list={list}
      describe={describeAccount}
      below={logPreview(store)}
      largeDetails
    />
  );
}

function accountTable(store: Store, size: Size): Content {
  const cells = size.width >= 70 ? 8 : 4;
  const columns: Column<AccountRow>[] = [
    { title: 'name', width: widest(store.overview.accounts, 4), cell: ({ name }) => span(name) },
    {
      title: 'state',
      width: store.overview.accounts.some(({ state }) => state === 'unreachable') ? 11 : 7,
      cell: ({ state }) => tinted(state, COLOURS[state]),
    },
    { title: 'now', share: 1, cell: (row) => span(holding(store, row) ?? resting(store, row) ?? row.reason ?? '') },
    { title: '5 hours', width: cells + 6, cell: ({ windows }) => bar(windows?.fiveHour, cells) },
    { title: 'week', width: cells + 5, cell: ({ windows }) => bar(windows?.weekly, cells) },
  ];
  const empty = 'No account is in use yet. Each instance names its own; ccloop accounts add defines more.';
  return table(store, size, { list: store.accounts, columns, empty });
}

export const describeAccount: Describe = (store, width) => {
  const row = store.accounts.selected;
  if (!row) return undefined;
  const { restUntil, dailyBudgetUsd, windows } = row;
  const use = (window: UsageWindow) =>
    window && dotted(`${percent(window.used)} used`, window.resetsAt && `resets ${timeOfDay(store, window.resetsAt)}`);
  const lines = facts(width, [
    ['State', row.reason ? `${row.state}: ${row.reason}` : row.state, { colour: COLOURS[row.state] }],
    ['Held by', holding(store, row)],
    ['Rests', restUntil && `until ${timeOfDay(store, restUntil)}, ${resting(store, row)}`],
    ['Waiting', row.waiting.join(', then ') || 'nobody'],
    ['5 hours', use(windows?.fiveHour)],
    ['Week', use(windows?.weekly)],
    ['Reserve', row.reserve ? `${row.reserve}% of each window` : undefined],
    ['Models', row.modelRests?.map(({ model, until }) => `${model} rests until ${timeOfDay(store, until)}`).join('\n')],
    [
      'Today',
      `${dollars(row.spentTodayUsd, row.estimatedTodayUsd)}${dailyBudgetUsd ? ` of a ${dollars(dailyBudgetUsd)} budget` : ''}`,
    ],
    ['Billing', row.billing === 'login' ? 'its login' : 'an API key'],
  ]);
  return { title: row.name, lines };
};

function holding(store: Store, { holder }: AccountRow): string | undefined {
  if (!holder) return undefined;
  return `${holder.instance} ${store.overview.refOf(holder.instance, holder.task)} for ${ago(store, holder.since)}`;
}

function resting(store: Store, { restUntil }: AccountRow): string | undefined {
  return restUntil && `back in ${until(store, restUntil)}`;
}

function bar(window: UsageWindow, cells: number): Line {
  if (!window) return [dim('unknown')];
  const { used } = window;
  const full = clamp(Math.round(used * cells), 0, cells);
  const colour = used >= 0.9 ? 'red' : used >= 0.7 ? 'yellow' : 'green';
  return [tinted('■'.repeat(full), colour), dim('·'.repeat(cells - full)), span(percent(used).padStart(5))];
}

function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}
