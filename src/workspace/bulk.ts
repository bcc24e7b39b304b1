// Tells what a tool installed or generated from what somebody wrote.
import { basename, dirname } from 'node:path';
import { foldersOf } from './contents.ts';
import { type Git, splitZ } from './git.ts';

/** More new files than this in one folder are taken for a tool's. */
const MOST_FILES = 200;

/** Installed packages and caches, known by their name or by a file in them. */
export const CACHE_NAMES = ['node_modules', '__pycache__', '.gradle'];
export const CACHE_MARKS = ['CACHEDIR.TAG', 'pyvenv.cfg'];

export interface Sorted {
  /** Each ends with a slash. */
  bulk: string[];
  files: string[];
}

/** What git does not track, with a wholly untracked folder as one path. `options` narrow it down. */
export async function untrackedRoots(git: Git, ...options: string[]): Promise<string[]> {
  const paths = splitZ(await git.run(['ls-files', '-z', '--others', '--directory', ...options]));
  return paths.map((path) => path.replace(/\/$/, ''));
}

/** Sorts out the caches, and those of the `roots` that hold more than `most` of the files. */
export function withoutBulkFolders(files: string[], roots: string[], most = MOST_FILES): Sorted {
  const marked = new Set(files.filter((path) => CACHE_MARKS.includes(basename(path))).map((path) => dirname(path)));
  const isCache = (folder: string): boolean => marked.has(folder) || CACHE_NAMES.includes(basename(folder));
  const known = new Set(roots);
  const rootOf = (path: string): string | undefined => foldersOf(path).find((folder) => known.has(folder));
  const caches = sortOut({ bulk: [], files }, (path) => rootOf(path) && foldersOf(path).find(isCache), 0);
  return sortOut(caches, rootOf, most);
}

/** The same, and also very many files that are spread over a folder which git tracks. */
export function withoutBulk(files: string[], roots: string[]): Sorted {
  const known = new Set(roots);
  const parentOf = (path: string): string => {
    const root = foldersOf(path).find((folder) => known.has(folder));
    // A new folder at the top stands for itself.
    return root && !root.includes('/') ? root : dirname(root ?? path);
  };
  return sortOut(withoutBulkFolders(files, roots), parentOf, MOST_FILES);
}

function sortOut({ bulk, files }: Sorted, folderOf: (path: string) => string | undefined, most: number): Sorted {
  const counts = new Map<string, number>();
  for (const folder of files.map(folderOf)) if (folder) counts.set(folder, (counts.get(folder) ?? 0) + 1);
  const large = new Set([...counts].filter(([, count]) => count > most).map(([folder]) => folder));
  return {
    bulk: [...bulk, ...[...large].map((folder) => `${folder}/`)],
    files: files.filter((path) => !large.has(folderOf(path) ?? '')),
  };
}
