// Which of the files that git ignores are saved when a task's folder goes.
import { lstat, readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { CACHE_MARKS, CACHE_NAMES, untrackedRoots } from '../bulk.ts';
import { statIn } from '../contents.ts';
import type { Git } from '../git.ts';

export const MOST_IGNORED_MB = 100;
export const MOST_IGNORED_FILES = 10_000;

interface File {
  path: string;
  size: number;
}

/**
 * The ignored files that changed after `since`, as far as they fit. Small folders come first, so that a build's output
 * does not crowd out a file of results.
 */
export async function ignoredFiles(git: Git, since = 0): Promise<{ saved: string[]; unsaved: string[] }> {
  const groups: File[][] = [];
  for (const root of await untrackedRoots(git, '--ignored', '--exclude-standard')) {
    if (statIn(git.dir, root)) groups.push((await filesUnder(git.dir, root, since)).sort((a, b) => a.size - b.size));
  }
  const sizeOf = (files: File[]): number => files.reduce((sum, { size }) => sum + size, 0);
  const files = new Map(
    groups
      .sort((a, b) => sizeOf(a) - sizeOf(b))
      .flat()
      .map(({ path, size }) => [path, size]),
  );

  const [saved, unsaved]: [string[], string[]] = [[], []];
  let room = MOST_IGNORED_MB * 1024 * 1024;
  for (const [path, size] of files) {
    const fits = size <= room && saved.length < MOST_IGNORED_FILES;
    (fits ? saved : unsaved).push(path);
    if (fits) room -= size;
  }
  return { saved, unsaved };
}

async function filesUnder(root: string, path: string, since: number): Promise<File[]> {
  const stats = await lstat(join(root, path));
  if (!stats.isDirectory()) {
    return (stats.isFile() || stats.isSymbolicLink()) && stats.ctimeMs > since ? [{ path, size: stats.size }] : [];
  }
  const names = await readdir(join(root, path));
  if (CACHE_NAMES.includes(basename(path)) || names.some((name) => CACHE_MARKS.includes(name))) return [];
  const found: File[][] = [];
  for (const name of names) found.push(await filesUnder(root, `${path}/${name}`, since));
  return found.flat();
}
