import type { Backup } from './backups/manifest.ts';
import type { Checkout } from './checkout.ts';
import { local } from './git.ts';
import { pushedRef, workRef } from './mirror.ts';
import type { Position } from './notes.ts';
import { provide } from './provide.ts';
import { type Status, unfinishedCommand } from './status.ts';

/** Whatever the user's settings: it stashes nothing and moves no other branch. */
export const REBASE = ['-c', 'rebase.updateRefs=false', 'rebase', '--quiet', '--no-autostash', '--no-autosquash'];
export const MERGE = ['merge', '--quiet', '--ff', '--commit', '--no-edit', '--no-autostash', '--no-verify-signatures'];

interface CheckedOut {
  commit: string;
  /** Unpushed commits that could not be put on top of the remote's. */
  backup?: Backup;
}

export async function checkOutBase(checkout: Checkout, base: string): Promise<CheckedOut> {
  await provide(checkout.mirror, base);
  await checkout.switchTo('--detach', base);
  return { commit: base };
}

/**
 * Checks out a task's branch: a new one at the base, or an old one as it was delivered plus what was never pushed.
 */
export async function checkOutBranch(
  checkout: Checkout,
  branch: string,
  base: string,
  recut = false,
): Promise<CheckedOut> {
  const { git, mirror } = checkout;
  const names = [workRef(branch), local(branch), pushedRef(branch)];
  const refs = await mirror.git.refs(...names);
  const [kept, published, pushed] = names.map((name) => refs.get(name)?.commit);
  const tip = kept ?? published ?? base;
  const isInBase = async (commit: string | undefined) => !commit || mirror.git.isAncestor(commit, base);
  // A remote's branch would need a forced push to move.
  const mayRecut = recut && tip !== base && !(mirror.clone.remote && published);
  const isEmpty = mayRecut && (await isInBase(tip)) && (await isInBase(published));
  const head = isEmpty ? base : tip;
  await provide(mirror, base, head, ...(published ? [published] : []));
  await checkout.switchTo('--no-track', '-B', branch, head);
  // What was pushed once and is gone from the branch now, someone has rewritten. Only later commits are replayed.
  const hasMoved = published && !isEmpty && published !== head && published !== pushed;
  const forkPoint = hasMoved && (await git.line(['merge-base', head, published, ...(pushed ? [pushed] : [])]));
  let result: CheckedOut = { commit: head };
  if (forkPoint && forkPoint !== published) {
    // Replaying a rewritten branch would copy the base's commits into it.
    const isRewritten = pushed !== undefined && !(await git.isAncestor(pushed, head));
    const backup = await replay(checkout, published, forkPoint, isRewritten);
    result = { commit: await checkout.keep(branch), backup };
  } else if (head !== kept) {
    await mirror.set(workRef(branch), head);
  }
  // Last, so that after a crash the commits still count as unpushed.
  if (published && published !== pushed) await mirror.set(pushedRef(branch), published);
  return result;
}

/** Moves the branch's commits after `from` onto another commit, or else into a backup. */
async function replay(
  checkout: Checkout,
  onto: string,
  from: string,
  isHopeless: boolean,
): Promise<Backup | undefined> {
  const { git } = checkout;
  if (!isHopeless && (await git.attempt([...REBASE, '--onto', onto, from])).ok) return undefined;
  if (unfinishedCommand(checkout.dir)) await git.run(['rebase', '--abort']);
  const backup = await checkout.backUpAndClean(
    checkout.reason('unpushed commits that conflict with the remote branch'),
    {
      base: from,
    },
  );
  await git.run(['reset', '--quiet', '--keep', onto]);
  return backup;
}

/** Whether `head` has commits that are neither on the task's branch, nor published, nor older than the run. */
export async function hasStrayCommits(
  { git }: Checkout,
  { branch, start, base }: Position,
  head: string,
): Promise<boolean> {
  if (head === start || head === base) return false;
  const elsewhere = [start, base, ...(branch ? [local(branch)] : []), '--remotes'];
  return (await git.line(['rev-list', '--ignore-missing', '-1', head, '--not', ...elsewhere, '--'])) !== '';
}

/** Returns to the task's branch, and brings along what was committed away from it. */
export async function returnToBranch(
  checkout: Checkout,
  position: Position,
  { head, branch: current }: Pick<Status, 'head' | 'branch'>,
): Promise<void> {
  const { git, mirror } = checkout;
  const { branch } = position;
  if (!branch || current === branch) return;
  const tip = (await git.commitOf(local(branch))) ?? (await mirror.git.commitOf(workRef(branch))) ?? position.start;
  const isStray = await hasStrayCommits(checkout, position, head);
  const isAhead = isStray && (await git.isAncestor(tip, head));
  await checkout.switchTo('--no-track', '-B', branch, isAhead ? head : tip);
  if (!isStray || isAhead || (await git.attempt([...MERGE, head])).ok) return;
  await checkout.rescue(head);
  if (unfinishedCommand(checkout.dir)) await git.run(['merge', '--abort']);
}
