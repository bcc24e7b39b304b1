// The one table behind dispatch, the footer, the help and docs/console.md.

import type { View } from '../store/store.ts';
import { BACKUP_KEYS } from './backup-keys.ts';
import type { Binding, KeyScope } from './binding.ts';
import { ENTRY_KEYS } from './entry-keys.ts';
import { INSTANCE_KEYS } from './instance-keys.ts';
import { ISSUE_KEYS, NEW_TASK } from './issue-keys.ts';
import { LOG_KEYS } from './log-keys.ts';
import { LOOK_KEYS } from './look-keys.ts';
import { MERGE_KEYS } from './merge-keys.ts';
import { MOVE_KEYS } from './move-keys.ts';

export const KEYMAP: readonly Binding[] = [
  ...MERGE_KEYS,
  ...ISSUE_KEYS,
  ...INSTANCE_KEYS,
  ...BACKUP_KEYS,
  ...LOG_KEYS,
  ...LOOK_KEYS,
  NEW_TASK,
  ...MOVE_KEYS,
  ...ENTRY_KEYS,
];

export const KEY_SCOPES: readonly KeyScope[] = [
  'Everywhere',
  'Lists',
  'Issues',
  'Instances',
  'Accounts',
  'Backups',
  'Runs',
  'Logs',
  'Questions',
  'Text entry',
];

/** The digest's rows are issues, and take the same keys. */
export function scopeOf(view: View): KeyScope {
  return view === 'Digest' ? 'Issues' : view;
}

export function bindingsOf(scope: KeyScope): Binding[] {
  return KEYMAP.filter(({ scopes }) => scopes.includes(scope));
}

export function keysOf({ keys, shown }: Binding): string {
  return shown ?? keys.join(' ');
}
