// Merges commits in the mirror, with no checkout and none of the project's code.
import type { DiffSize } from '../workflow/branch-check.ts';
import { splitZ } from './git.ts';
import type { Mirror } from './mirror.ts';
import { identityOf } from './sign.ts';

export type Merged = { tree: string } | { conflicts: string[] };

/**
 * Merges `tip` into `head`. If `head` was built on a commit that `tip` lacks, because a parent was squashed or rewritten,
 * `tip` counts as that commit's successor, so only what `head` changed since can conflict. `via` is the commit that says so.
 */
export async function mergeOnto(
  mirror: Mirror,
  head: string,
  tip: string,
  builtOn?: string,
): Promise<Merged & { via: string }> {
  if (builtOn && (await isReplaced(mirror, head, tip, builtOn))) {
    const via = await makeCommit(mirror, `${tip}^{tree}`, [tip, builtOn], 'Stands for the merged parent');
    const merged = await mergeTrees(mirror, head, via);
    if ('tree' in merged || (await stillRestsOn(mirror, head, tip, builtOn))) return { ...merged, via };
  }
  return { ...(await mergeTrees(mirror, head, tip)), via: tip };
}

/** Whether `head` has `builtOn`, and `tip` has something else in its place. */
export async function isReplaced({ git }: Mirror, head: string, tip: string, builtOn: string): Promise<boolean> {
  const isInHead = (await git.attempt(['merge-base', '--is-ancestor', builtOn, head])).ok;
  return isInHead && !(await git.isAncestor(builtOn, tip)) && !(await git.isAncestor(tip, head));
}

/** False once `head` has taken in commits of `tip` that came after `builtOn`, or beside it. */
export async function stillRestsOn({ git }: Mirror, head: string, tip: string, builtOn: string): Promise<boolean> {
  const fork = await git.line(['merge-base', tip, head]);
  const isWithin = async (older: string, newer: string) =>
    (await git.attempt(['merge-base', '--is-ancestor', older, newer])).ok;
  return (await isWithin(fork, builtOn)) && isWithin(builtOn, head);
}

export async function mergeTrees({ git }: Mirror, ours: string, theirs: string): Promise<Merged> {
  const args = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ours, theirs];
  const finished = await git.attempt(args);
  const [tree, ...conflicts] = splitZ(finished.stdout);
  // A bad ref exits with 1 as a conflict does, but prints no tree.
  if (!tree) throw git.failure(args, finished);
  return finished.ok ? { tree } : { conflicts: conflicts.filter(Boolean) };
}

/** By the user, and unsigned. */
export function makeCommit(
  { git, template }: Mirror,
  tree: string,
  parents: string[],
  message: string,
): Promise<string> {
  const env = { ...identityOf(git, template, 'AUTHOR'), ...identityOf(git, template, 'COMMITTER') };
  const args = ['commit-tree', tree, ...[...new Set(parents)].flatMap((parent) => ['-p', parent])];
  return git.line(args, { env, input: `${message}\n` });
}

export function treeOf({ git }: Mirror, commit: string): Promise<string> {
  return git.line(['rev-parse', `${commit}^{tree}`]);
}

/** `range` is what `git diff` compares. */
export async function diffSize({ git }: Mirror, ...range: string[]): Promise<DiffSize> {
  const stat = await git.run(['diff', '--shortstat', '--no-ext-diff', '--no-textconv', ...range, '--']);
  const count = (word: string): number => Number(new RegExp(`(\\d+) ${word}`).exec(stat)?.[1] ?? 0);
  return { files: count('file'), added: count('insertion'), removed: count('deletion') };
}
