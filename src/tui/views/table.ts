import type { Content, Size } from '../screen/layout.tsx';
import { bold, dim, fit, gap, joined, type Line, type Span, span, tinted, wrap } from '../screen/text.ts';
import type { List } from '../store/list.ts';
import type { Answer } from '../store/query.ts';
import { clamp } from '../store/scroll.ts';
import type { Store } from '../store/store.ts';

export interface Column<Row> {
  title: string;
  /** Either so many cells, or a share of what those leave. */
  width?: number;
  share?: number;
  /** What it does not need of its share goes to the columns after it. */
  most?: number;
  align?: 'right';
  /** It is left out of a table narrower than this. */
  from?: number;
  cell(row: Row): Span | Line;
}

interface Table<Row> {
  list: List<Row>;
  columns: Column<Row>[];
  /** What to say when there are no rows at all. */
  empty: string;
  title?: string;
  /** Below this width, one cell parts the columns and not two. */
  denseBelow?: number;
  /** Where the rows come from, if not from the snapshot. */
  answer?: Answer<unknown>;
}

type Frame<Row> = Omit<Table<Row>, 'columns'>;

export const MARKER = 2;

/** Formats only the rows that show. */
export function table<Row>(store: Store, { width, height }: Size, spec: Table<Row>): Content {
  const { list } = spec;
  const frame = frameOf(store, width, spec);
  if (list.rows.length === 0) return frame;

  const spacing = gap(width >= (spec.denseBelow ?? 70) ? 2 : 1);
  const columns = spec.columns.filter(({ from = 0 }) => width >= from);
  const widths = widthsOf(columns, width - MARKER - spacing.width * (columns.length - 1));
  const across = (cell: (column: Column<Row>) => Span | Line): Line =>
    joined(
      columns.map((column, index) => fit([cell(column)].flat(), widths[index] ?? 0, column.align)),
      spacing,
    );

  const header = height > 2 ? [[gap(MARKER), ...across(({ title }) => dim(title.toUpperCase()))]] : [];
  const rows = list.visible(height - header.length).map((row) =>
    rowLine(
      list,
      row,
      across(({ cell }) => cell(row)),
    ),
  );
  return { ...frame, lines: [...header, ...rows] };
}

/** The texts in a list's border and, if it has no rows, why not. */
export function frameOf<Row>(store: Store, width: number, spec: Frame<Row>): Content {
  const lines = spec.list.rows.length === 0 ? [[], ...wrap(whyEmpty(store, spec), width)] : [];
  return { title: titleOf(spec), note: noteOf(spec.list), lines };
}

/** The row's cells, after the signs of selection and mark. */
export function rowLine<Row>(list: List<Row>, row: Row, cells: Line): Line {
  const isSelected = row === list.selected;
  const mark = span(list.isMarked(row) ? '*' : ' ', { bold: true, colour: 'cyan' });
  const line = [span(isSelected ? '▸' : ' '), mark, ...cells];
  return isSelected ? line.map((part) => ({ ...part, style: { inverse: true } })) : line;
}

/** The width of a column of short names. */
export function widest(rows: readonly { name: string }[], least: number): number {
  return Math.min(18, Math.max(least, ...rows.map(({ name }) => span(name).width)));
}

function widthsOf<Row>(columns: Column<Row>[], available: number): number[] {
  let left = columns.reduce((sum, { width = 0 }) => sum - width, available);
  let shares = columns.reduce((sum, { share = 0 }) => sum + share, 0);
  return columns.map(({ width, share = 0, most = available }) => {
    if (width !== undefined) return width;
    const taken = clamp(Math.round((left * share) / shares), 0, share < shares ? most : left);
    left -= taken;
    shares -= share;
    return taken;
  });
}

function titleOf<Row>({ title, list }: Frame<Row>): Line | undefined {
  const parts = [...(title ? [[bold(title)]] : []), ...(list.filter ? [[tinted(`/${list.filter}`, 'cyan')]] : [])];
  return parts.length > 0 ? joined(parts, gap(1)) : undefined;
}

function noteOf<Row>({ marked, position, rows, isPartial }: List<Row>): Line {
  if (rows.length === 0) return [];
  return [
    tinted(marked.length > 0 ? `${marked.length} marked · ` : '', 'cyan'),
    dim(`${position} of ${rows.length}${isPartial ? '+' : ''}`),
  ];
}

function whyEmpty<Row>(store: Store, { list, empty, answer }: Frame<Row>): string {
  if (!store.overview.supervisor) return 'Connecting to the supervisor…';
  if (list.isPartial) return awaited(store, {});
  if (answer && !answer.value) return awaited(store, answer);
  return list.filter ? `Nothing matches "${list.filter}". Esc clears the filter.` : empty;
}

/** What to show in place of an answer that is not there. */
export function awaited({ link }: Store, { error }: Answer<unknown>): string {
  if (link.state === 'offline') return 'This loads when the supervisor is back.';
  return error ? `Could not load this: ${error}\nCtrl-L tries again.` : 'Loading…';
}
