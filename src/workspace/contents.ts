import { createHash } from 'node:crypto';
import { createReadStream, lstatSync, readlinkSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../storage/files.ts';
import { Refusal } from '../text/errors.ts';

export const ABSENT = 'absent';
export const FOLDER = 'folder';

/** What is at a path, as text that differs whenever the bytes, the link's target or the executable bit do. */
export async function digestOf(root: string, path: string): Promise<string> {
  const stats = statIn(root, path);
  if (stats?.isDirectory()) return FOLDER;
  if (stats?.isSymbolicLink()) return `link:${readlinkSync(join(root, path))}`;
  if (!stats?.isFile()) return ABSENT;
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(join(root, path))) hash.update(chunk);
  return `${stats.mode & 0o100 ? 'program' : 'file'}:${hash.digest('hex')}`;
}

/** Follows no link, so what lies beyond one counts as missing. */
export function statIn(root: string, path: string): Stats | undefined {
  return fileAbove(root, path) ? undefined : lstatSync(join(root, path), { throwIfNoEntry: false });
}

/** The file or link that stands where `path` needs a folder. */
export function fileAbove(root: string, path: string): string | undefined {
  return foldersOf(path).find(
    (folder) => lstatSync(join(root, folder), { throwIfNoEntry: false })?.isDirectory() === false,
  );
}

/** The folders above a path, outermost first. */
export function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** The files, links and empty folders at or under a path. */
export function leavesOf(root: string, path: string): string[] {
  const stats = statIn(root, path);
  if (!stats && path.includes('\ufffd')) {
    throw new Refusal(`The name of ${join(root, path)} is not UTF-8, so it cannot be backed up. Rename or remove it.`);
  }
  if (!stats?.isDirectory()) return stats?.isFile() || stats?.isSymbolicLink() ? [path] : [];
  const names = listFolder(join(root, path));
  return names.length === 0 ? [path] : names.flatMap((name) => leavesOf(root, `${path}/${name}`));
}
