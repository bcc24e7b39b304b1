import { createReadStream, createWriteStream, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { open, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { listFolder } from '../../storage/files.ts';
import { writeStored } from '../../storage/stored.ts';
import { messageOf } from '../../text/errors.ts';
import { isoTime } from '../../text/time.ts';
import { digestOf, leavesOf } from '../contents.ts';
import type { Git } from '../git.ts';
import { pack, unpack } from './archive.ts';
import type { Part } from './changes.ts';
import {
  archivedIn,
  backupDir,
  backupsDir,
  CHANGED,
  MANIFEST,
  type Manifest,
  PATCH,
  type SavedFile,
  UNTRACKED,
} from './manifest.ts';

export interface BackupLabel {
  id: string;
  task?: string;
  cause: string;
}

/** Writes a backup and reads it back. The folder gets its name last, so a backup that exists is whole and verified. */
export async function saveBackup(git: Git, parts: Part[], stateDir: string, label: BackupLabel): Promise<Manifest> {
  const draft = join(backupsDir(stateDir), `.${label.id}.draft`);
  const trial = join(draft, 'trial');
  const contents = parts.flatMap(({ files }) => files);
  try {
    rmSync(draft, { recursive: true, force: true });
    mkdirSync(trial, { recursive: true, mode: 0o700 });
    for (const found of parts) {
      const part = { ...found, git: found.git.writingTo(draft) };
      await savePatch(part, draft, trial);
      await saveHiddenWork(part, draft);
    }
    for (const archive of [CHANGED, UNTRACKED]) {
      const files = archivedIn(archive, contents);
      if (files.length === 0) continue;
      await pack(join(draft, archive), git.dir, files, git.env);
      await unpack(join(draft, archive), join(trial, archive), files, git.env);
    }
    rmSync(trial, { recursive: true });

    const written = listFolder(draft).map((name) => join(draft, name));
    const manifest = {
      ...label,
      createdAt: isoTime(Date.now()),
      bytes: written.reduce((sum, path) => sum + statSync(path).size, 0),
      files: [...new Set(contents.map(({ path }) => path))].sort(),
      base: parts[0]?.base ?? '',
      heads: parts.map(({ status }) => status.head),
      contents,
    };
    writeStored(join(draft, MANIFEST), manifest);
    await Promise.all([...written, draft].map(flush));
    renameSync(draft, backupDir(stateDir, label.id));
    await flush(backupsDir(stateDir));
    return manifest;
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    throw new Error(`The backup failed, so the work stays where it is, in ${git.dir}. ${messageOf(error)}`);
  }
}

/** Backs up one folder whole, with no help from git. */
export async function saveFolder(git: Git, folder: string, stateDir: string, label: BackupLabel): Promise<Manifest> {
  const files: SavedFile[] = [];
  for (const path of leavesOf(git.dir, folder))
    files.push({ path, kind: 'untracked', digest: await digestOf(git.dir, path) });
  const status = { head: '', edits: [], untracked: [] };
  return saveBackup(git, [{ git, prefix: '', base: '', status, pathspec: [], files }], stateDir, label);
}

/** A submodule's changes go into the same patch, under its path, where `git apply` finds them as plain files. */
async function savePatch({ git, prefix, base, tree, pathspec, files }: Part, draft: string, trial: string) {
  if (!tree || files.every(({ kind }) => kind === 'untracked')) return;
  const patch = join(trial, 'patch');
  const format = ['--patch', '--binary', '--ignore-submodules', `--src-prefix=a/${prefix}`, `--dst-prefix=b/${prefix}`];
  await git.run(['diff-tree', '-r', ...format, `--output=${patch}`, base, tree, ...pathspec]);
  if (files.some(({ path }) => path.includes(' /'))) await quoteHeaders(patch);

  const env = { GIT_INDEX_FILE: join(trial, 'index') };
  await git.run(['read-tree', base], { env });
  await git.run(['apply', '--cached', '--whitespace=nowarn', `-p${prefix.split('/').length}`, patch], { env });
  if (!(await git.holds(['diff-index', '--cached', '--quiet', '--ignore-submodules', tree, ...pathspec], { env }))) {
    throw new Error('The patch does not give the files back.');
  }
  await pipeline(createReadStream(patch), createWriteStream(join(draft, PATCH), { flags: 'a' }));
}

/** Where a folder's name ends in a space, git 2.39 cannot read its own patch unless the names are in quotes. */
async function quoteHeaders(patch: string): Promise<void> {
  const header = /(?<=^|\n)diff --git a\/(.+) b\/\1\n/g;
  await writeFile(patch, (await readFile(patch, 'latin1')).replace(header, 'diff --git "a/$1" "b/$1"\n'), 'latin1');
}

/** What the files no longer show: the commits that led to them, and versions that were staged and then edited. */
async function saveHiddenWork({ git, prefix, base, status }: Part, draft: string) {
  const path = (name: string) => join(draft, encodeURIComponent(prefix) + name);
  if (status.head !== base && !(await git.isAncestor(status.head, base))) {
    await git.run(['bundle', 'create', path('commits.bundle'), `${base}..HEAD`]);
    await git.run(['bundle', 'verify', path('commits.bundle')]);
  }
  if (status.edits.some(({ staged, unstaged, conflicted }) => staged !== '.' && unstaged !== '.' && !conflicted)) {
    await git.run(['diff-index', '--cached', '--patch', '--binary', `--output=${path('staged.patch')}`, 'HEAD']);
  }
}

async function flush(path: string): Promise<void> {
  const file = await open(path);
  await file.sync().finally(() => file.close());
}
