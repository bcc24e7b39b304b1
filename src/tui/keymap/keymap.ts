// The one table behind dispatch, the footer, the help and docs/console.md.
import { BACKUP_KEYS } from './backup-keys.ts';
import type { Binding, KeyScope } from './binding.ts';
import { ENTRY_KEYS } from './entry-keys.ts';
import { INSTANCE_KEYS } from './instance-keys.ts';
import { ISSUE_KEYS, NEW_TASK } from './issue-keys.ts';
import { LOG_KEYS } from './log-keys.ts';
import { LOOK_KEYS } from './look-keys.ts';
import { MOVE_KEYS } from './move-keys.ts';

export const KEYMAP: readonly Binding[] = [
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

export function bindingsOf(scope: KeyScope): Binding[] {
  return KEYMAP.filter(({ scopes }) => scopes.includes(scope));
}

export function keysOf({ keys, shown }: Binding): string {
  return shown ?? keys.join(' ');
}
