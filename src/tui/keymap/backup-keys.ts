import type { Store } from '../store/store.ts';
import { deleteBackups, restoreBackup } from './backup-actions.ts';
import { type Binding, ONE_AT_A_TIME } from './binding.ts';

export const BACKUP_KEYS: Binding[] = [
  {
    keys: ['r'],
    scopes: ['Backups'],
    help: "Restore the backup's files into a folder",
    hint: 'restore',
    acts: true,
    disabled: (store) => (store.backups.marked.length > 0 ? ONE_AT_A_TIME : needsBackup(store)),
    run: restoreBackup,
  },
  {
    keys: ['x'],
    scopes: ['Backups'],
    help: 'Delete the backup for good',
    hint: 'delete',
    acts: true,
    disabled: needsBackup,
    run: deleteBackups,
  },
];

function needsBackup({ backups }: Store): string | undefined {
  return backups.selected ? undefined : 'No backup is selected.';
}
