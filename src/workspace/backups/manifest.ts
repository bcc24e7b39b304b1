import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { BackupRow } from '../../overview/rows.ts';
import { readLossyText } from '../../storage/files.ts';
import { Refusal } from '../../text/errors.ts';

export const MANIFEST = 'manifest.json';
export const PATCH = 'changes.patch';
export const UNTRACKED = 'untracked.tar';
/** Whole copies of what the patch changes: git's filters and line-end rules can keep bytes out of a patch. */
export const CHANGED = 'changed.tar';

const Backup = BackupRow.omit({ instance: true });
export type Backup = z.infer<typeof Backup>;

const SavedFile = z.object({
  path: z.string().refine((path) => path.split('/').every((name) => name !== '' && name !== '..')),
  kind: z.enum(['added', 'modified', 'deleted', 'untracked']),
  digest: z.string(),
});
export type SavedFile = z.infer<typeof SavedFile>;

const Manifest = Backup.extend({
  /** The commit that the patch applies to. */
  base: z.string(),
  /** The commits that were checked out, in the checkout and its submodules. */
  heads: z.array(z.string()),
  contents: z.array(SavedFile),
});
export type Manifest = z.infer<typeof Manifest>;

export function backupsDir(stateDir: string): string {
  return join(stateDir, 'artifacts', 'dirty-worktree-backups');
}

export function backupDir(stateDir: string, id: string): string {
  if (!/^[^./\0][^/\0]*$/.test(id)) throw new Refusal(`"${id}" is no backup's id. \`ccloop backups list\` shows them.`);
  return join(backupsDir(stateDir), id);
}

/** One that cannot be read stays as it is: an adopted state dir holds another program's backups too. */
export function findManifest(stateDir: string, id: string): Manifest | undefined {
  const text = readLossyText(join(backupDir(stateDir, id), MANIFEST));
  try {
    return Manifest.parse(JSON.parse(text ?? ''));
  } catch {
    return undefined;
  }
}

export function readManifest(stateDir: string, id: string): Manifest {
  const manifest = findManifest(stateDir, id);
  if (manifest) return manifest;
  const folder = backupDir(stateDir, id);
  if (existsSync(folder))
    throw new Refusal(`${folder} has no manifest that ccloop can read. Use git apply and tar on it.`);
  throw new Refusal(`There is no backup ${id}. \`ccloop backups list\` shows those that there are.`);
}

export function findBackup(stateDir: string, id: string): Backup | undefined {
  const manifest = findManifest(stateDir, id);
  return manifest && Backup.parse(manifest);
}

/** A backup is never written over: what the one with this id lacks goes into the next, `id-2`. */
export function sequelId(id: string, number: number): string {
  return number === 1 ? id : `${id}-${number}`;
}

export function sequelsOf(stateDir: string, id: string, from = 2): Backup[] {
  const sequel = findBackup(stateDir, sequelId(id, from));
  return sequel ? [sequel, ...sequelsOf(stateDir, id, from + 1)] : [];
}

export function archivedIn(archive: string, contents: readonly SavedFile[]): SavedFile[] {
  const kinds = archive === UNTRACKED ? ['untracked'] : ['added', 'modified'];
  return contents.filter(({ kind }) => kinds.includes(kind));
}
