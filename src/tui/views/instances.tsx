import type { InstanceRow } from '../../overview/rows.ts';
import { dollars } from '../../text/words.ts';
import { STATES } from '../../workflow/task.ts';
import type { Content, Size } from '../screen/layout.tsx';
import { type Colour, dim, span, tinted } from '../screen/text.ts';
import type { Store } from '../store/store.ts';
import { ListWithDetails } from './list-with-details.tsx';
import { logPreview } from './logs.tsx';
import { ago, type Describe, dotted, facts, STATE_COLOURS, timeOfDay, until } from './parts.ts';
import type { ViewProps } from './shape.ts';
import { type Column, table, widest } from './table.ts';

const HEALTH_COLOURS: Record<InstanceRow['health'], Colour> = {
  starting: 'cyan',
  ok: 'green',
  paused: 'yellow',
  held: 'yellow',
  failing: 'red',
};

const COUNTED = [
  ['stuck', ['stuck']],
  ['review', ['review']],
  ['active', ['running', 'verifying']],
  ['waiting', ['question', 'todo', 'paused', 'blocked']],
] as const;

export function Instances({ store, shape }: ViewProps) {
  const list = (size: Size) => instanceTable(store, size);
  return (
    <ListWithDetails
      store={store}
      shape={shape}
      list={list}
      describe={describeInstance}
      below={logPreview(store)}
      largeDetails
    />
  );
}

function instanceTable(store: Store, size: Size): Content {
  const { overview } = store;
  const counts = COUNTED.map(
    ([title, states]): Column<InstanceRow> => ({
      title,
      width: title.length,
      align: 'right',
      cell: ({ name }) => {
        const count = states.reduce((sum, state) => sum + (overview.countsOf(name)[state] ?? 0), 0);
        return count ? tinted(`${count}`, STATE_COLOURS[states[0]]) : dim('·');
      },
    }),
  );
  const columns: Column<InstanceRow>[] = [
    { title: 'name', width: widest(overview.instances, 4), cell: ({ name }) => span(name) },
    { title: 'health', share: 1, cell: (row) => tinted(...healthOf(row)) },
    { title: 'source', share: 2, from: 100, cell: ({ source }) => dim(source) },
    ...counts,
    { title: 'next', width: 4, align: 'right', cell: (row) => dim(row.nextTickAt ? until(store, row.nextTickAt) : '') },
    {
      title: 'today',
      width: 7,
      align: 'right',
      from: 66,
      cell: (row) => span(dollars(row.spentTodayUsd, row.estimatedTodayUsd)),
    },
  ];
  const empty = 'There is no instance yet. Run ccloop init in a repository.';
  return table(store, size, { list: store.instances, columns, empty });
}

function healthOf({ health, configError }: InstanceRow): [word: string, colour: Colour] {
  return configError ? ['bad config', 'red'] : [health, HEALTH_COLOURS[health]];
}

export const describeInstance: Describe = (store, width) => {
  const row = store.instances.selected;
  if (!row) return undefined;
  const { quota, lastTickAt, nextTickAt, configError } = row;
  const counts = store.overview.countsOf(row.name);
  const ticks = dotted(
    lastTickAt && `last ${ago(store, lastTickAt)} ago`,
    nextTickAt && `next in ${until(store, nextTickAt)}`,
  );
  const [health, colour] = healthOf(row);
  const lines = facts(width, [
    ['Health', row.reason && health !== 'paused' ? `${health}: ${row.reason}` : health, { colour }],
    ['Config', configError && `${configError}\nThe last good settings stay in force.`, { colour: 'red' }],
    ['Warnings', row.warnings.join('\n')],
    ['Ticks', ticks],
    [
      'Issues',
      dotted(...STATES.map((state) => !!counts[state] && `${counts[state]} ${state}`)) ||
        (store.overview.hasAllTasks ? 'none' : '…'),
    ],
    ['GitHub', quota && `${quota.remaining} of ${quota.limit} requests left until ${timeOfDay(store, quota.resetsAt)}`],
    ['Today', dollars(row.spentTodayUsd, row.estimatedTodayUsd)],
    ['Source', row.source],
    ['Workdir', row.workdir],
    ['Worker', row.worker],
    ['Accounts', row.accounts.join(', ')],
  ]);
  return { title: row.name, lines };
};
