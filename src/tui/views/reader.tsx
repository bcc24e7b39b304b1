import type { Binding } from '../keymap/binding.ts';
import { bindingsOf, KEY_SCOPES, keysOf, scopeOf } from '../keymap/keymap.ts';
import { type Content, Pane, type Size } from '../screen/layout.tsx';
import { bold, dim, fit, hanging, span, wrap } from '../screen/text.ts';
import { nameOf } from '../store/overview.ts';
import { isReport } from '../store/selection.ts';
import type { Store, View } from '../store/store.ts';
import { describeAccount } from './accounts.tsx';
import { describeBackup } from './backups.tsx';
import { describeInstance } from './instances.tsx';
import { describeIssue } from './issue-details.ts';
import { type Describe, scrollNote, section } from './parts.ts';
import { describeRun } from './runs.tsx';
import type { ViewProps } from './shape.ts';
import { awaited } from './table.ts';

const DETAILS: Partial<Record<View, Describe>> = {
  Issues: describeIssue,
  Digest: describeIssue,
  Instances: describeInstance,
  Accounts: describeAccount,
  Backups: describeBackup,
  Runs: describeRun,
};

/** One long text on the whole screen: details, a diff or the help. */
export function Reader({ store }: ViewProps) {
  return <Pane flexGrow={1} fill={(size) => readerContent(store, size)} />;
}

function readerContent(store: Store, { width, height }: Size): Content {
  const { reader, view } = store;
  const ofIssueDiff = reader?.of === 'diff' && store.showsTasks;
  const describe = reader?.of === 'help' ? describeKeys : ofIssueDiff ? describeDiff : DETAILS[view];
  const details = describe?.(store, width);
  if (!reader || !details) return { lines: [[span('It has left the list. Esc goes back.')]] };
  const lines = reader.scroll.visible(details.lines, height);
  const position = scrollNote(reader.scroll, details.lines.length);
  return { title: [bold(details.title)], note: details.lines.length > height ? [dim(position)] : undefined, lines };
}

const describeDiff: Describe = (store, width) => {
  const task = store.tasks.selected;
  if (!task) return undefined;
  const answer = store.queries.diff.read(
    { instance: task.instance, id: task.id },
    store.overview.revision(task.instance),
  );
  const text = answer.value?.text;
  const [title, lines, none] = isReport(task)
    ? ['Report on', store.texts.prose, 'It has no report yet. Esc goes back.']
    : ['Diff of', store.texts.diff, 'Nothing is committed for it. Any uncommitted work is in its backups: press b.'];
  const instead = answer.value ? none : awaited(store, answer);
  return { title: `${title} ${nameOf(task)}`, lines: text ? lines(text, width) : wrap(instead, width) };
};

/** The present view's keys come first. */
const describeKeys: Describe = ({ view, options }, width) => {
  const inColumns = width >= 130;
  const columnWidth = inColumns ? Math.floor(width / 2) - 2 : width;
  const sections = [scopeOf(view), ...KEY_SCOPES.filter((scope) => scope !== scopeOf(view))].map((scope) => {
    const bindings = bindingsOf(scope).filter(({ acts }) => !(acts && options.readOnly));
    const keyWidth = Math.max(...bindings.map((binding) => keysOf(binding).length)) + 2;
    const label = (binding: Binding) => [span(keysOf(binding).padEnd(keyWidth), { colour: 'cyan' })];
    return section(
      scope,
      bindings.flatMap((binding) => hanging(label(binding), binding.help, columnWidth)),
    );
  });
  if (!inColumns) return { title: 'Keys', lines: sections.flat().slice(1) };
  const left = sections.slice(0, 4).flat().slice(1);
  const right = sections.slice(4).flat().slice(1);
  const lines = Array.from({ length: Math.max(left.length, right.length) }, (_, row) => [
    ...fit(left[row] ?? [], columnWidth + 4),
    ...(right[row] ?? []),
  ]);
  return { title: 'Keys', lines };
};
