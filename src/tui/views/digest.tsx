import { digestOf, groupOf, USUAL_PERIOD } from '../../overview/digest.ts';
import { rowText } from '../../overview/row-text.ts';
import type { Group, TaskRow } from '../../overview/rows.ts';
import { HOUR } from '../../text/time.ts';
import { counted, dollars } from '../../text/words.ts';
import { type Content, Pane, type Size, Strip } from '../screen/layout.tsx';
import { type Colour, cut, dim, fit, gap, joined, type Line, span, tinted, widthOf, wrap } from '../screen/text.ts';
import { keyOf } from '../store/overview.ts';
import { type Store, VIEWS } from '../store/store.ts';
import { describeIssue } from './issue-details.ts';
import { headOfDetails } from './list-with-details.tsx';
import { dotted } from './parts.ts';
import type { ViewProps } from './shape.ts';
import { awaited, frameOf, MARKER, rowLine, widest } from './table.ts';
import { factsOf, whyCell } from './task-cells.ts';

const HEADINGS: Record<Group, [name: string, colour?: Colour]> = {
  'needs-you': ['Needs you', 'red'],
  ready: ['Ready to merge', 'blue'],
  'under-way': ['Under way', 'green'],
  waiting: ['Waiting', 'yellow'],
  done: ['Done'],
};
const DETAIL_ROWS = 11;
const MOST_TROUBLES = 3;
/** From this width a row has room for both the title and the agent's summary. */
const WIDE = 116;
const FACTS_WIDTH = 36;

export function Digest({ store, shape }: ViewProps) {
  const hasDetails = shape.hasRows && shape.rows >= 3 * DETAIL_ROWS;
  return (
    <>
      <Strip height={1} fill={() => ({ lines: [counts(store)] })} />
      <Pane flexGrow={1} fill={(size) => digestContent(store, size)} />
      {hasDetails && <Pane height={DETAIL_ROWS} fill={headOfDetails(store, describeIssue)} />}
      {shape.dialogRows === 0 && <Strip height={1} fill={() => ({ lines: [costLine(store)] })} />}
    </>
  );
}

function counts(store: Store): Line {
  const { groups } = store.overview.digest;
  const parts = (['needs-you', 'ready', 'under-way', 'waiting'] as const).map((group) => {
    const [name, colour] = HEADINGS[group];
    const count = groups[group].length + (group === 'needs-you' ? troubles(store).length : 0);
    return count > 0 ? [span(`${name} `), span(`${count}`, { bold: true, colour })] : [dim(`${name} 0`)];
  });
  return [gap(1), ...joined(parts, gap(2))];
}

function digestContent(store: Store, size: Size): Content {
  const list = store.digest;
  const above = troubleLines(store, size.width).slice(0, Math.max(0, size.height - 3));
  const empty = above.length > 0 ? '' : 'No work is open. Press 5 for the runs so far.';
  const frame = frameOf(store, size.width, { list, empty });
  if (list.rows.length === 0) return { ...frame, lines: [...above, ...frame.lines] };
  // Headings and causes take lines too, so fewer rows fit than there are lines.
  for (let count = size.height; ; count -= 1) {
    const rows = list.visible(count);
    const lines = rows.flatMap((task, at) => {
      const before = rows[at - 1];
      const heading = before && groupOf(before) === groupOf(task) ? [] : [headingOf(store, groupOf(task))];
      return [...heading, ...taskLines(store, task, size.width)];
    });
    if (above.length + lines.length <= size.height || count <= 1) return { ...frame, lines: [...above, ...lines] };
  }
}

function headingOf({ overview }: Store, group: Group): Line {
  const [name, colour] = HEADINGS[group];
  const heading = span(name, { bold: true, colour });
  if (group !== 'ready') return [heading];
  const isTried = overview.digest.groups.ready.every(({ delivery }) => delivery?.tried);
  return [
    heading,
    dim(', in this order'),
    isTried ? dim(' (tried together)') : tinted(' (some await their trial merge)', 'yellow'),
  ];
}

function taskLines(store: Store, task: TaskRow, width: number): Line[] {
  const { overview, digest, pending } = store;
  const { instance, ref, title, delivery } = task;
  const name = [
    ...fit([span(instance)], widest(overview.instances, 1)),
    gap(1),
    ...fit([span(ref)], Math.min(12, Math.max(3, ref.length, overview.tally.longestRef))),
    gap(1),
  ];
  const room = width - MARKER - widthOf(name);
  const row = (cells: Line): Line => rowLine(digest, task, [...name, ...fit(cells, room)]);
  const group = pending.has(keyOf(task)) ? undefined : groupOf(task);
  if (group === 'needs-you') {
    const indent = MARKER + 2;
    const [first = [], ...rest] = wrap(rowText(task), width - indent, { colour: 'red' });
    const cause = rest.length > 0 ? [first, cut(rest.flat(), width - indent)] : [first];
    const head = row([span(title), gap(2), ...(delivery ? factsOf(delivery) : [])]);
    return [head, ...cause.map((line) => [gap(indent), ...line])];
  }
  const isNarrow = width < WIDE;
  const [text, why] =
    isNarrow && group === 'ready' && delivery
      ? [delivery.headline ?? title, factsOf(delivery)]
      : [title, whyCell(store, task, isNarrow ? 0 : FACTS_WIDTH)];
  const textWidth = isNarrow ? Math.round(room * 0.47) : Math.round(room * 0.3);
  // Facts are never cut for the sake of the text before them.
  const kept = isNarrow && group === 'ready' ? Math.min(textWidth, room - widthOf(why) - 1) : textWidth;
  return [row([...fit([span(text)], kept), gap(1), ...why])];
}

/** Those of instances and accounts, which have their own views. */
function troubles({ overview: { instances, accounts } }: Store) {
  const { needsYou } = digestOf({ instances: [...instances], accounts: [...accounts], tasks: [] }, [], 0);
  return needsYou.filter(({ id }) => id === undefined);
}

function troubleLines(store: Store, width: number): Line[] {
  const all = troubles(store);
  const lines = all.slice(0, MOST_TROUBLES).map(({ instance, title, line }) => {
    const pointer = dim(` (press ${VIEWS.indexOf(instance ? 'Instances' : 'Accounts') + 1})`);
    return [...cut([tinted(`${title}: ${line}`, 'red')], width - pointer.width), pointer];
  });
  return all.length > MOST_TROUBLES ? [...lines, [dim(`and ${all.length - MOST_TROUBLES} more`)]] : lines;
}

function costLine(store: Store): Line {
  const label = dim(` Last ${USUAL_PERIOD / HOUR}h  `);
  const runs = store.allRuns;
  if (!runs.value) return [label, dim(awaited(store, runs))];
  const { cost } = digestOf({ instances: [], accounts: [], tasks: [] }, runs.value, store.clock.now - USUAL_PERIOD);
  const accounts = cost.byAccount.map(({ name, costUsd, estimatedUsd }) => `${name} ${dollars(costUsd, estimatedUsd)}`);
  return [
    label,
    span(dotted(`${dollars(cost.costUsd, cost.estimatedUsd)} in ${counted(cost.runs, 'run')}`, ...accounts)),
  ];
}
