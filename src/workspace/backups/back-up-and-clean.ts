import { existsSync, rmdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { hasCode } from '../../text/errors.ts';
import { ABSENT, digestOf, FOLDER, foldersOf } from '../contents.ts';
import { type Git, joinZ } from '../git.ts';
import { isClean, type Kept, readStatus, type Status } from '../status.ts';
import { findChanges, type Part } from './changes.ts';
import { type Backup, backupDir, findBackup, findManifest, type Manifest, sequelId } from './manifest.ts';
import { type BackupLabel, saveBackup } from './save.ts';

interface Cleanup {
  stateDir: string;
  label: BackupLabel;
  kept: Kept;
  /** The commit to go back to. Without one, HEAD stays where it is. */
  base?: string;
  /** The status, if the caller has just read it. */
  status?: Status;
}

/** Backs up whatever is not in the base commit, then removes it. Run again after a crash, it finishes the job. */
export async function backUpAndClean(git: Git, job: Cleanup): Promise<Backup | undefined> {
  const status = job.status ?? (await readStatus(git, job.kept));
  const base = job.base ?? status.head;
  if (!isClean(status) || status.head !== base) {
    const parts = await findChanges(git, base, status, job.kept);
    const files = parts.flatMap((part) => part.files);
    const worthSaving = files.length > 0 || parts.some(({ status, base }) => status.head !== base || isStaged(status));
    await removeSaved(git, parts, worthSaving ? await backupOf(git, parts, job) : undefined);
    // Files that a removed rule had hidden are leftovers now.
    if (files.some(({ path }) => basename(path) === '.gitignore'))
      return backUpAndClean(git, { ...job, status: undefined });
  }
  return findBackup(job.stateDir, job.label.id);
}

async function backupOf(git: Git, parts: Part[], { stateDir, label }: Cleanup): Promise<Manifest> {
  for (let number = 1; ; number++) {
    const id = sequelId(label.id, number);
    if (!existsSync(backupDir(stateDir, id))) return saveBackup(git, parts, stateDir, { ...label, id });
    const earlier = findManifest(stateDir, id);
    if (earlier && covers(earlier, parts)) return earlier;
  }
}

function covers({ heads, contents }: Manifest, parts: Part[]): boolean {
  const saved = new Set(contents.map(({ path, digest }) => `${path}\0${digest}`));
  return parts.every(
    ({ status, base, files }) =>
      (status.head === base || heads.includes(status.head)) &&
      files.every(({ path, digest }) => digest === ABSENT || digest === FOLDER || saved.has(`${path}\0${digest}`)),
  );
}

function isStaged({ edits }: Status): boolean {
  return edits.some(({ staged, submodule }) => staged !== '.' && !submodule);
}

/** The one place where ccloop destroys work: file by file, and only those that the backup holds as they now are. */
async function removeSaved(git: Git, parts: Part[], backup: Manifest | undefined): Promise<void> {
  const files = parts.flatMap((part) => part.files);
  for (const { path, digest } of files) {
    if (!backup || (await digestOf(git.dir, path)) !== digest) {
      throw new Error(
        `${join(git.dir, path)} changed during its backup, so nothing was removed. Is a program using it?`,
      );
    }
  }
  for (const { git, prefix, base, status, tree } of parts) {
    // A submodule's own branch keeps its commits.
    if (prefix && status.head !== base) await git.run(['update-ref', '--no-deref', 'HEAD', status.head]);
    if (tree) await git.run(['reset', '--quiet', '--mixed', base, '--']);
  }
  for (const { path, digest } of files) {
    if (digest !== ABSENT && digest !== FOLDER) rmSync(join(git.dir, path), { force: true });
  }
  const folders = new Set(files.flatMap(({ path, digest }) => foldersOf(digest === FOLDER ? `${path}/` : path)));
  for (const folder of [...folders].sort().reverse()) removeIfEmpty(join(git.dir, folder));

  for (const { git, prefix, files } of parts) {
    const returning = files.filter(({ kind }) => kind === 'modified' || kind === 'deleted');
    if (returning.length === 0) continue;
    const input = joinZ(returning.map(({ path }) => path.slice(prefix.length)));
    await git.run(['checkout-index', '--force', '--index', '-z', '--stdin'], { input });
  }
}

function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch (error) {
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR')) throw error;
  }
}
