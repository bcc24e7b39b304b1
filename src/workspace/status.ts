import { statIn } from './contents.ts';
import { type Git, splitZ } from './git.ts';

export interface Edit {
  path: string;
  /** git's status letters for the index and for the file itself. A dot means unchanged. */
  staged: string;
  unstaged: string;
  submodule: boolean;
  conflicted: boolean;
}

export interface Status {
  head: string;
  /** Absent on a detached HEAD. */
  branch?: string;
  edits: Edit[];
  /** Files, and nested repositories as their folder. */
  untracked: string[];
}

/** Files and folders, relative to the checkout, that are not leftovers. */
export interface Kept {
  tracked: readonly string[];
  untracked: readonly string[];
}

export const NOTHING_KEPT: Kept = { tracked: [], untracked: [] };

const FORMAT = ['--porcelain=v2', '-z', '--branch', '--no-ahead-behind', '--no-renames'];
const EVERYTHING = ['--untracked-files=all', '--ignore-submodules=none'];

export async function readStatus(git: Git, kept: Kept): Promise<Status> {
  const status: Status = { head: '', edits: [], untracked: [] };
  for (const record of splitZ(await git.run(['status', ...FORMAT, ...EVERYTHING]))) {
    const fields = record.split(' ');
    const [type, second = '', third = ''] = fields;
    if (type === '#') {
      if (second === 'branch.oid') status.head = third;
      if (second === 'branch.head' && third !== '(detached)') status.branch = third;
    } else if (type === '?') {
      const path = record.slice(2).replace(/\/$/, '');
      if (!isAmong(path, kept.untracked)) status.untracked.push(path);
    } else {
      const conflicted = type === 'u';
      const path = fields.slice(conflicted ? 10 : 8).join(' ');
      const edit = { path, staged: second.charAt(0), unstaged: second.charAt(1), submodule: third[0] === 'S' };
      if (!isAmong(path, kept.tracked)) status.edits.push({ ...edit, conflicted });
    }
  }
  return status;
}

/** The git command, if any, that stopped half-way and waits for --continue. */
export function unfinishedCommand(dir: string): 'rebase' | 'am' | 'cherry-pick' | 'revert' | 'merge' | undefined {
  const has = (name: string): boolean => statIn(dir, `.git/${name}`) !== undefined;
  if (has('rebase-apply/applying')) return 'am';
  if (has('rebase-merge') || has('rebase-apply')) return 'rebase';
  if (has('CHERRY_PICK_HEAD') || has('sequencer')) return 'cherry-pick';
  if (has('REVERT_HEAD')) return 'revert';
  return has('MERGE_HEAD') ? 'merge' : undefined;
}

export function isClean({ edits, untracked }: Status): boolean {
  return edits.length === 0 && untracked.length === 0;
}

export function isAmong(path: string, roots: readonly string[]): boolean {
  return roots.some((root) => path === root || path.startsWith(`${root}/`));
}

/** A few of the paths, for a message. */
export function someOf(paths: readonly string[]): string {
  return paths.slice(0, 5).join(', ') + (paths.length > 5 ? ` and ${paths.length - 5} more` : '');
}
