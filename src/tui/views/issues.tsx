import type { TaskRow } from '../../overview/rows.ts';
import type { TaskState } from '../../workflow/task.ts';
import { type Content, type Size, Strip } from '../screen/layout.tsx';
import { dim, fit, type Line, span, widthOf } from '../screen/text.ts';
import { issueTabs } from '../store/selection.ts';
import type { Store } from '../store/store.ts';
import { tabLine } from './bars.ts';
import { describeIssue, latestEvents } from './issue-details.ts';
import { ListWithDetails } from './list-with-details.tsx';
import { logPreview } from './logs.tsx';
import { ago, STATE_COLOURS } from './parts.ts';
import type { ViewProps } from './shape.ts';
import { type Column, table, widest } from './table.ts';
import { stateCell, whyCell } from './task-cells.ts';

const SHORT_NAMES: Partial<Record<TaskState, string>> = { running: 'run', verifying: 'verify', blocked: 'block' };

export function Issues({ store, shape }: ViewProps) {
  return (
    <>
      <Strip height={1} fill={({ width }) => ({ lines: [stateTabs(store, width)] })} />
      <ListWithDetails
        store={store}
        shape={{ ...shape, rows: shape.rows - 1 }}
        list={(size) => issueTable(store, size)}
        describe={describeIssue}
        below={logPreview(store)}
        inset={(size) => (store.issues.selected?.run ? logPreview(store)(size) : latestEvents(store, size))}
      />
    </>
  );
}

function stateTabs(store: Store, width: number): Line {
  const { overview, issues } = store;
  const names = issueTabs(store);
  const tabs = (brevity: number) =>
    names.map((name): Line => {
      if (name === 'all') return [span(brevity > 0 ? 'All' : `All ${overview.tally.total}`)];
      const word = (brevity > 1 && SHORT_NAMES[name]) || name;
      const label = `${word.charAt(0).toUpperCase()}${word.slice(1)} `;
      const count = overview.tally.states[name];
      return count ? [span(label), span(`${count}`, { bold: true, colour: STATE_COLOURS[name] })] : [dim(`${label}0`)];
    });
  const fitting = [0, 1].map(tabs).find((row) => widthOf(row.flat()) + 2 * row.length - 1 <= width);
  const active = names.findIndex((name) => name === (issues.scope?.label ?? 'all'));
  return tabLine(fitting ?? tabs(2), active, width);
}

function issueTable(store: Store, size: Size): Content {
  const { overview, issues } = store;
  const nameWidth = widest(overview.instances, 1);
  const columns: Column<TaskRow>[] = [
    {
      title: 'state',
      width: overview.tally.states.verifying ? 9 : overview.tally.states.review ? 8 : 7,
      cell: stateCell,
    },
    {
      title: 'issue',
      width: Math.max(5, nameWidth + 1 + Math.min(12, overview.tally.longestRef)),
      cell: ({ instance, ref }) => [...fit([span(instance)], nameWidth), span(` ${ref}`)],
    },
    { title: 'title', share: 4, most: widestTitle(overview.tasks), cell: ({ title }) => span(title) },
    { title: 'why', share: 6, from: 70, cell: (task) => whyCell(store, task) },
    { title: 'for', width: 3, align: 'right', cell: ({ since }) => dim(ago(store, since)) },
  ];
  return table(store, size, { list: issues, columns, empty: whyNone(store), denseBelow: 90 });
}

/** A long list is sure to have a long title, and is not worth measuring. */
function widestTitle(tasks: readonly TaskRow[]): number | undefined {
  return tasks.length > 50 ? undefined : Math.max(20, ...tasks.map(({ title }) => span(title).width));
}

function whyNone({ overview, issues, options }: Store): string {
  if (overview.instances.length === 0) return 'There is no instance yet. Run ccloop init in a repository.';
  if (overview.tasks.length > 0) return `No issue is in ${issues.scope?.label}. Tab shows the next state.`;
  if (overview.instances.some(({ health }) => health === 'starting')) return 'Reading the trackers…';
  return `Nothing to do. Label an issue ai-todo${options.readOnly ? '' : ', or press n for a new task'}.`;
}
