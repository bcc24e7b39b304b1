import type { InstanceEntry } from '../../config/registry.ts';
import type { BackupRow } from '../../overview/rows.ts';
import type { Environment } from '../../processes/spawn.ts';
import { backupDiff, listBackups } from './backups.ts';

/** Newest first. */
export function backupRows(entries: InstanceEntry[]): BackupRow[] {
  return entries
    .flatMap(({ name, stateDir }) => listBackups(stateDir).map((backup) => ({ instance: name, ...backup })))
    .sort((a, b) => (a.createdAt < b.createdAt ? 1 : -1));
}

export function backupDiffOf({ stateDir }: InstanceEntry, id: string, env: Environment): Promise<string> {
  return backupDiff(stateDir, id, env);
}
