import type { BackupRow } from '../../overview/rows.ts';
import { ownerOf } from '../keymap/backup-actions.ts';
import type { Content, Size } from '../screen/layout.tsx';
import { dim, span, tinted, wrap } from '../screen/text.ts';
import { keyOf } from '../store/overview.ts';
import type { Store } from '../store/store.ts';
import { ListWithDetails } from './list-with-details.tsx';
import { ago, type Describe, dotted, facts, timeOfDay } from './parts.ts';
import type { ViewProps } from './shape.ts';
import { awaited, type Column, table, widest } from './table.ts';

export function Backups({ store, shape }: ViewProps) {
  const list = (size: Size) => backupTable(store, size);
  return <ListWithDetails store={store} shape={shape} list={list} describe={describeBackup} largeDetails />;
}

function backupTable(store: Store, size: Size): Content {
  const { backups, overview, pending } = store;
  const cause = (row: BackupRow) => {
    const doing = pending.get(keyOf(row));
    return doing ? tinted(`${doing.toLowerCase()}…`, 'cyan') : span(row.cause);
  };
  const columns: Column<BackupRow>[] = [
    { title: 'issue', width: widest(overview.instances, 3) + 7, cell: (row) => span(ownerOf(store, row)) },
    { title: 'cause', share: 1, cell: cause },
    { title: 'files', share: 1, cell: ({ files }) => dim(files.slice(0, 10).join(' ')) },
    { title: 'size', width: 7, align: 'right', cell: ({ bytes }) => span(fileSize(bytes)) },
    { title: 'age', width: 4, align: 'right', cell: ({ createdAt }) => dim(ago(store, createdAt)) },
  ];
  const of = backups.scope?.label;
  const empty = of
    ? `${of} has no backups. Esc goes back, and 4 shows all backups.`
    : 'There are no backups. One is made whenever a run leaves work uncommitted.';
  return table(store, size, {
    list: backups,
    columns,
    empty,
    title: of && `Backups of ${of}`,
    answer: store.allBackups,
  });
}

export const describeBackup: Describe = (store, width) => {
  const row = store.backups.selected;
  if (!row) return undefined;
  const answer = store.queries.backupDiff.read({ instance: row.instance, id: row.id });
  const about = facts(width, [
    ['Made', dotted(timeOfDay(store, row.createdAt), row.cause, fileSize(row.bytes))],
    ['Files', row.files.join(', ')],
  ]);
  const diff = answer.value ? store.texts.diff(answer.value.text, width) : wrap(awaited(store, answer), width);
  return { title: `${ownerOf(store, row)} · ${row.id}`, lines: about.concat([[]], diff) };
};

function fileSize(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  const [amount, unit] = bytes < 1e6 ? [bytes / 1e3, 'kB'] : bytes < 1e9 ? [bytes / 1e6, 'MB'] : [bytes / 1e9, 'GB'];
  return `${amount.toFixed(amount < 10 ? 1 : 0)} ${unit}`;
}
