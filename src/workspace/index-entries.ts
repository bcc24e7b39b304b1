import { type Git, splitZ } from './git.ts';

export interface IndexEntry {
  /** git's letter for it: `S` for skip-worktree, and lower case for assume-unchanged. */
  tag: string;
  mode: string;
  object: string;
  path: string;
}

export async function readIndex(git: Git): Promise<IndexEntry[]> {
  return splitZ(await git.run(['ls-files', '-v', '--stage', '-z'])).map((entry) => {
    const [tag = '', mode = '', object = ''] = entry.split(' ', 3);
    return { tag, mode, object, path: entry.slice(entry.indexOf('\t') + 1) };
  });
}
