// A fetch brings no large files, so they are copied between the clone, the mirror and a task.
import { randomUUID } from 'node:crypto';
import { constants, existsSync } from 'node:fs';
import { copyFile, mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { type Clone, TRANSFER } from './clone.ts';
import { digestOf, leavesOf } from './contents.ts';
import { type Git, splitLines } from './git.ts';
import { COPY, type Mirror } from './mirror.ts';
import { isTrue } from './template.ts';

const POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\n/;

/** Why the repository's large files could not be checked out, if it has any. */
export async function missingLfs({ git }: Clone): Promise<string | undefined> {
  if (!(await usesLfs(git, ['--cached'])) || (await git.attempt(['lfs', 'version'])).ok) return undefined;
  return "the repository uses Git LFS, and git-lfs is not on ccloop's PATH; install it, then run ccloop service install";
}

export async function hasLargeFiles({ git, template }: Mirror, commits: string[]): Promise<boolean> {
  return 'filter.lfs.clean' in template.config && usesLfs(git, commits);
}

/** Gives the mirror the large files of these commits. git-lfs in a task finds them there, through its alternates. */
export async function fetchLargeFiles(mirror: Mirror, commits: string[]): Promise<void> {
  const { clone } = mirror;
  if (isTrue(clone.git.env.GIT_LFS_SKIP_SMUDGE)) return;
  for (const commit of commits) {
    const ids = await idsIn(mirror, [commit]);
    const isAnywhere = (id: string): boolean =>
      [mirrorsFiles(mirror), clonesFiles(mirror)].some((folder) => existsSync(pathOf(folder, id)));
    if (clone.remote && !ids.every(isAnywhere)) {
      // A commit that was never pushed is unknown there, and has only files that the mirror or its parent has.
      const isKnown = (await clone.git.attempt(['cat-file', '-e', commit])).ok;
      if (isKnown) await clone.git.run(['lfs', 'fetch', clone.remote, commit], COPY);
    }
    await copyAll(ids, clonesFiles(mirror), mirrorsFiles(mirror));
  }
}

/** Copies a task's new large files into the mirror. One whose content is not what its name says is left. */
export async function keepLargeFiles(mirror: Mirror, dir: string): Promise<void> {
  for (const path of leavesOf(dir, '.git/lfs/objects')) {
    const id = /\/([0-9a-f]{64})$/.exec(path)?.[1];
    if (!id || existsSync(pathOf(mirrorsFiles(mirror), id))) continue;
    if ((await digestOf(dir, path)) === `file:${id}`) await copy(join(dir, path), pathOf(mirrorsFiles(mirror), id));
  }
}

/** Copies the large files of these commits, newest first, into the clone, and uploads them. */
export async function deliverLargeFiles(mirror: Mirror, commits: string[]): Promise<void> {
  const { git, remote } = mirror.clone;
  const [head] = commits;
  if (!head || !existsSync(mirrorsFiles(mirror))) return;
  await copyAll(await idsIn(mirror, commits), mirrorsFiles(mirror), clonesFiles(mirror));
  // A pre-push hook would do this, and no hook runs here.
  if (remote) await git.run(['lfs', 'push', remote, head], TRANSFER);
}

/** The mirror's copy of the large file that this text points to, if it is a pointer. */
export function largeFileOf(mirror: Mirror, text: string): string | undefined {
  const id = POINTER.exec(text)?.[1];
  return id && pathOf(mirrorsFiles(mirror), id);
}

function usesLfs(git: Git, where: string[]): Promise<boolean> {
  return git.holds(['grep', '--quiet', '-e', '^[^#]*filter=lfs', ...where, '--', ':(glob)**/.gitattributes']);
}

async function idsIn({ git }: Mirror, commits: string[]): Promise<string[]> {
  const ids = new Set<string>();
  for (const commit of commits) {
    for (const line of splitLines(await git.run(['lfs', 'ls-files', '--long', commit]))) ids.add(line.slice(0, 64));
  }
  return [...ids];
}

async function copyAll(ids: string[], from: string, to: string): Promise<void> {
  for (const id of ids) {
    if (existsSync(pathOf(from, id)) && !existsSync(pathOf(to, id))) await copy(pathOf(from, id), pathOf(to, id));
  }
}

async function copy(from: string, to: string): Promise<void> {
  const draft = `${to}.${randomUUID()}`;
  await mkdir(dirname(to), { recursive: true });
  try {
    await copyFile(from, draft, constants.COPYFILE_FICLONE);
    await rename(draft, to);
  } finally {
    await rm(draft, { force: true });
  }
}

function mirrorsFiles({ dir }: Mirror): string {
  return join(dir, 'lfs/objects');
}

function clonesFiles({ clone, template }: Mirror): string {
  return resolve(clone.commonDir, template.clone['lfs.storage'] ?? 'lfs', 'objects');
}

function pathOf(folder: string, id: string): string {
  return join(folder, id.slice(0, 2), id.slice(2, 4), id);
}
