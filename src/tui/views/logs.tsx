import type { LogLine } from '../../overview/rows.ts';
import { type Content, type Fill, Pane, type Size, Strip } from '../screen/layout.tsx';
import {
  bold,
  dim,
  fit,
  gap,
  highlighted,
  type Line,
  type Style,
  span,
  tinted,
  widthOf,
  wrap,
} from '../screen/text.ts';
import { LogFeed } from '../store/log-feed.ts';
import { hasRun, isSameLog, logTabs, type Subject, subjectOf } from '../store/selection.ts';
import type { Store } from '../store/store.ts';
import { tabLine } from './bars.ts';
import type { ViewProps } from './shape.ts';
import { awaited, widest } from './table.ts';

const STYLES: Record<LogLine['kind'], Style> = {
  info: { colour: 'magenta' },
  warn: { colour: 'yellow', bold: true },
  error: { colour: 'red', bold: true },
  said: {},
  tool: { colour: 'cyan' },
  output: { dim: true },
};
const LEADS: Partial<Record<LogLine['kind'], string>> = { warn: 'warn: ', error: 'error: ', output: '  ' };
/** Of one line. The pager has the rest. */
const LONGEST_WRAPPED = 2000;

export function Logs({ store }: ViewProps) {
  const tabs = ({ width }: Size): Content => {
    const all = logTabs(store);
    const active = all.findIndex((tab) => isSameLog(tab, store.log));
    const labels = all.map(({ label }) => [span(label)]);
    return { lines: [tabLine(labels, active, width)] };
  };
  return (
    <>
      <Strip height={1} fill={tabs} />
      <Pane flexGrow={1} fill={(size) => logContent(store, store.log, size, store.wrapsLog)} />
    </>
  );
}

/** The tail of the selection's log. What has not run yet has none, so there it shows what is running. */
export function logPreview(store: Store): Fill {
  return (size) => {
    const own = store.view !== 'Issues' || hasRun(store.issues.selected);
    const subject: Subject = (own && subjectOf(store)) || { label: 'all instances', filter: {} };
    if (!store.preview || !isSameLog(store.preview, subject)) {
      store.preview = new LogFeed(subject.filter, subject.label, 100);
    }
    return { ...logContent(store, store.preview, size, false), title: [bold(`Log · ${subject.label}`)] };
  };
}

function logContent(store: Store, feed: LogFeed, { width, height }: Size, wraps: boolean): Content {
  store.logStream.show(feed);
  const rows: Line[] = [];
  let index = feed.end;
  while (index > 0 && rows.length < height) {
    const line = feed.lines[--index];
    if (line) rows.unshift(...format(store, feed, line, width, wraps));
  }
  // A line whose start is cut off does not count as shown, so that scrolling can still reach it.
  feed.page = rows.length < height ? height : Math.max(1, feed.end - index - Number(rows.length > height));
  const empty = feed.loaded ? 'Nothing is logged yet. New lines will appear here.' : awaited(store, feed);
  return {
    streams: true,
    title: feed.search && [tinted(`/${feed.search.text}`, 'cyan')],
    note: feed.following ? [dim('following')] : [span(`scrolled up · ${feed.unseen} new · G follows`, { bold: true })],
    lines: rows.length > 0 ? rows.slice(-height) : wrap(empty, width, { dim: true }),
  };
}

function format({ overview }: Store, feed: LogFeed, line: LogLine, width: number, wraps: boolean): Line[] {
  const { filter, search } = feed;
  const ref = line.task ? overview.refOf(line.instance, line.task) : '';
  const prefix = [
    dim(`${new Date(line.at).toTimeString().slice(0, 8)} `),
    ...(filter.instance ? [] : fit([span(line.instance)], widest(overview.instances, 1) + 1)),
    ...(filter.task || filter.run ? [] : fit([dim(ref)], Math.max(4, overview.tally.longestRef) + 1)),
    gap(1),
  ];
  const text = `${LEADS[line.kind] ?? ''}${line.text}`;
  const kept = text.length > LONGEST_WRAPPED ? `${text.slice(0, LONGEST_WRAPPED)}…` : text;
  // A match may lie past the edge.
  const isMatch = search !== undefined && kept.search(search.pattern) >= 0;
  const rows =
    wraps || isMatch ? wrap(kept, width - widthOf(prefix), STYLES[line.kind]) : [[span(kept, STYLES[line.kind])]];
  return rows.map((row, index) => [
    ...(index === 0 ? prefix : [gap(widthOf(prefix))]),
    ...(search ? highlighted(row, search.pattern) : row),
  ]);
}
