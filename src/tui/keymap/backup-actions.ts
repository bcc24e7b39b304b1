import { resolve } from 'node:path';
import type { BackupRow } from '../../overview/rows.ts';
import { counted } from '../../text/words.ts';
import { TextField } from '../store/dialog.ts';
import { keyOf } from '../store/overview.ts';
import type { Store } from '../store/store.ts';
import { ask, confirm, listed, perform, send } from './perform.ts';

export function restoreBackup(store: Store): void {
  const backup = store.backups.selected;
  if (!backup) return;
  const name = `the backup of ${ownerOf(store, backup)}`;
  const folder = new TextField('Folder', { value: `${store.options.restoreUnder}/${backup.instance}-${backup.id}` });
  ask(store, {
    title: `Restore ${name}`,
    intro: `Where should its ${counted(backup.files.length, 'file')} go?`,
    fields: [folder],
    verb: 'continue',
    submit: () => {
      const form = store.dialog;
      if (!folder.value.trim()) return store.say('Name a folder, or press Esc.');
      // The supervisor has another working directory, so the path is settled here.
      const to = resolve(folder.value.trim().replace(/^~(?=\/|$)/, () => store.options.env.HOME ?? '~'));
      confirm(store, {
        title: `Restore ${name}?`,
        subject: listed(backup.files),
        consequence: `These are written to ${to}. No changed file is overwritten, and the backup stays.`,
        yes: () => {
          store.dialog = form;
          const action = { type: 'restore-backup', instance: backup.instance, backup: backup.id, to } as const;
          void send(store, 'Restoring', { action, name, row: keyOf(backup) });
        },
      });
    },
  });
}

export function deleteBackups(store: Store): void {
  const backups = store.backups.targets;
  const requests = backups.map((backup) => ({
    action: { type: 'delete-backup', instance: backup.instance, backup: backup.id } as const,
    name: `the backup of ${ownerOf(store, backup)}`,
    row: keyOf(backup),
  }));
  const several = requests.length > 1;
  confirm(store, {
    title: `Delete ${several ? counted(requests.length, 'backup') : requests[0]?.name}?`,
    subject: listed(backups.flatMap((backup) => (several ? ownerOf(store, backup) : backup.files))),
    consequence: 'This may be the only copy of that work, and it cannot be undone.',
    yes: () => {
      store.backups.clearMarks();
      void perform(store, 'Deleting', requests);
    },
  });
}

export function ownerOf({ overview }: Store, { instance, task }: BackupRow): string {
  return task ? `${instance} ${overview.refOf(instance, task)}` : instance;
}
