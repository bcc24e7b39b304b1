import { existsSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../processes/spawn.ts';
import { listFolder, readLossyText } from '../../storage/files.ts';
import { Git } from '../git.ts';
import { unpack } from './archive.ts';
import {
  archivedIn,
  type Backup,
  backupDir,
  backupsDir,
  findBackup,
  PATCH,
  readManifest,
  UNTRACKED,
} from './manifest.ts';
import { describeDispatcherBackup, findDispatcherBackup, restoreDispatcherBackup } from './of-dispatcher.ts';
import { restoreBackup } from './restore.ts';

export type { Backup } from './manifest.ts';

/** Newest first. */
export function listBackups(stateDir: string): Backup[] {
  return listFolder(backupsDir(stateDir))
    .filter((id) => !id.startsWith('.'))
    .flatMap((id) => findBackup(stateDir, id) ?? findDispatcherBackup(stateDir, id) ?? [])
    .sort((a, b) => b.createdAt.localeCompare(a.createdAt));
}

/** The backup as one diff to read, with its untracked files shown as new ones. */
export async function backupDiff(stateDir: string, id: string, env: Environment): Promise<string> {
  const old = findDispatcherBackup(stateDir, id);
  if (old) return describeDispatcherBackup(stateDir, old, env);
  const untracked = archivedIn(UNTRACKED, readManifest(stateDir, id).contents);
  const folder = backupDir(stateDir, id);
  const patch = (readLossyText(join(folder, PATCH)) ?? '').replace(
    /^GIT binary patch\n(?:(?!diff --git ).*\n)*/gm,
    'Binary file\n',
  );
  if (untracked.length === 0) return patch;

  const scratch = mkdtempSync(join(backupsDir(stateDir), '.diff-'));
  try {
    mkdirSync(join(scratch, 'a'));
    await unpack(join(folder, UNTRACKED), join(scratch, 'b'), untracked, env);
    const git = new Git(scratch, env);
    const args = ['diff', '--no-index', '--no-prefix', '--no-color', '--no-ext-diff', 'a', 'b'];
    const finished = await git.attempt(args);
    if (!finished.ok && finished.exitCode !== 1) throw git.failure(args, finished);
    return patch + finished.stdout.replace(/^(diff --git "?)b\//gm, '$1a/');
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

export function restoreBackupTo(
  stateDir: string,
  id: string,
  to: string,
  env: Environment,
): Promise<{ restored: string[] }> {
  const git = new Git(existsSync(to) ? realpathSync(to) : to, env);
  const old = findDispatcherBackup(stateDir, id);
  return old ? restoreDispatcherBackup(stateDir, old, git) : restoreBackup(stateDir, id, git);
}

export function deleteBackup(stateDir: string, id: string): void {
  if (!findDispatcherBackup(stateDir, id)) readManifest(stateDir, id);
  // Out of sight first, since a half-deleted backup must never pass for a whole one.
  const doomed = mkdtempSync(join(backupsDir(stateDir), '.deleted-'));
  renameSync(backupDir(stateDir, id), join(doomed, id));
  rmSync(doomed, { recursive: true });
}
