// A task's stay in its checkout, from before the claim to the clean-up.
import { Refusal } from '../workflow/errors.ts';
import type { Bench, Reason } from './bench.ts';
import { checkOutBranch, hasStrayCommits, returnToBranch } from './branch.ts';
import { type Backup, sequelsOf } from './manifest.ts';
import type { Notes } from './notes.ts';
import { restoreBackup } from './restore.ts';
import { NOTHING_KEPT, type Status, someOf } from './status.ts';
import { submodulesWithOwnCommits, updateSubmodules } from './submodules.ts';
import { sweep } from './sweep.ts';
import { removeWorktree } from './worktrees.ts';

export interface OpenRequest {
  base: string;
  /** None for a report task, which works on a detached HEAD. */
  branch: string | undefined;
  /** A backup's id. */
  restore?: string;
  /** Whether a branch that has no commit of its own should start from the base as it now is. */
  recut?: boolean;
}

export interface OpenCheckout {
  dir: string;
  gitDirs: string[];
  commit: string;
  /** Unpushed commits that conflicted with the remote branch. */
  backup?: Backup;
  /** Why the backup that was asked for is not back in place. */
  unrestored?: string;
}

/** Why the files there forbid a claim. */
export function unsavedWork(bench: Bench, { edits }: Status): string | undefined {
  const { dir } = bench.git;
  if (edits.length > 0)
    return `${dir} has tracked changes (${someOf(edits.map(({ path }) => path))}); commit or undo them`;
  const command = bench.unfinished();
  return command && `a git ${command} is in progress in ${dir}; finish or abort it`;
}

export async function prepare(bench: Bench, base: string): Promise<Backup | undefined> {
  const { checkouts, task } = bench;
  const isNew = !checkouts.exists(task);
  await checkouts.reserve(task, base);
  if (isNew) return undefined;
  try {
    const status = await bench.status();
    const unsaved = unsavedWork(bench, status);
    if (unsaved) throw new Error(unsaved);
    return await bench.sweep(bench.reason('untracked files before a claim'), { status });
  } catch (error) {
    if (!checkouts.belongsTo(task)) await checkouts.leave(task);
    throw error;
  }
}

/** Makes the checkout the task's. Returns the commits known so far not to be its work. */
export async function enter(bench: Bench, notes: Notes, base: string, branch?: string): Promise<string[]> {
  const { checkouts, task } = bench;
  // A crash can leave a merge or rebase of ccloop's own at its conflict.
  if (checkouts.belongsTo(task) && bench.unfinished())
    await tidy(bench, notes, bench.reason('a conflict left by a crash'));
  await checkouts.reserve(task, base);
  const original = await checkouts.enter(task);
  await bench.unlock(branch);
  const known = original ? [original] : [];
  if (!notes.read(task).opened) notes.amend(task, { opened: { known } });
  return known;
}

export async function open(bench: Bench, notes: Notes, request: OpenRequest): Promise<OpenCheckout> {
  const { base, branch, restore, recut } = request;
  const { git, repo, stateDir, task } = bench;
  const before = await enter(bench, notes, base, branch);
  const { commit, backup, known, branch: working } = await checkOutBranch(bench, base, branch, recut);
  notes.amend(task, { opened: { branch: working, known: [...before, ...known] } });
  await updateSubmodules(git);
  const opened = { dir: git.dir, gitDirs: repo.gitDirsOf(git.dir), commit, backup };
  try {
    const ids = restore ? [restore, ...sequelsOf(stateDir, restore).map(({ id }) => id)] : [];
    for (const id of ids) await restoreBackup(stateDir, id, git.dir, git.env);
    return opened;
  } catch (error) {
    // The backup stays, and a refusal would only repeat: the run goes on without it.
    if (error instanceof Refusal) return { ...opened, unrestored: error.message };
    throw error;
  }
}

/** Backs up and cleans what a run left, and ends on the task's branch, with its commits. */
export async function tidy(bench: Bench, notes: Notes, reason: Reason): Promise<Backup | undefined> {
  const { opened } = notes.read(bench.task);
  await bench.unlock(opened?.branch);
  const status = await bench.status();
  const backup = await bench.sweep(reason, { status });
  await giveUpUnfinished(bench, status, opened?.branch);
  if (opened && status.branch !== opened.branch) {
    await returnToBranch(bench, opened, await bench.status());
  }
  return backup;
}

/** Like `tidy`, but the commits after `commit` go into the backup too. */
export async function goBack(bench: Bench, notes: Notes, commit: string, reason: Reason): Promise<Backup | undefined> {
  const { git } = bench;
  const branch = notes.read(bench.task).opened?.branch;
  await bench.unlock(branch);
  const status = await bench.status();
  const strayed = status.branch !== branch;
  // A branch that the agent wandered to may be the user's, and must not be moved back.
  if (strayed) await git.run(['update-ref', '--no-deref', 'HEAD', status.head]);
  const backup = await bench.sweep(reason, { base: commit, status });
  await giveUpUnfinished(bench, { head: commit });
  if (!strayed || !branch) return backup;
  await bench.checkout(branch);
  return (await bench.sweep(reason, { base: commit })) ?? backup;
}

/** The files are clean by now, so only git's record of the command is left to go. */
async function giveUpUnfinished(bench: Bench, { head }: Pick<Status, 'head'>, branch?: string): Promise<void> {
  const command = bench.unfinished();
  if (!command) return;
  await bench.git.run([command, '--quit'], await bench.signed());
  if (command !== 'rebase' || !branch) return;
  // Half a rebase is not the task's work: that is still whole, on its branch.
  await bench.rescue(head);
  await bench.checkout(branch);
}

export async function close(bench: Bench, notes: Notes): Promise<void> {
  const { checkouts, task } = bench;
  if (!checkouts.belongsTo(task)) return checkouts.leave(task);
  const { opened } = notes.read(task);
  await bench.unlock(opened?.branch);
  let status = await bench.status();
  if (opened && (unsavedWork(bench, status) || (opened.branch && status.branch !== opened.branch))) {
    await tidy(bench, notes, bench.reason('changes left after a run'));
    status = await bench.status();
  }
  if (opened && !status.branch && (await hasStrayCommits(bench, opened, status.head))) await bench.rescue(status.head);
  notes.amend(task, { opened: undefined, left: opened ? status.head : notes.read(task).left });
  await checkouts.leave(task, status);
}

export async function removeTaskWorktree(bench: Bench, notes: Notes): Promise<Backup | undefined> {
  const { git, stateDir, task } = bench;
  let backup: Backup | undefined;
  if (bench.checkouts.exists(task)) {
    await bench.unlock();
    backup = await sweep(git, { stateDir, label: { ...bench.reason('worktree removed'), task }, kept: NOTHING_KEPT });
    const head = await git.line(['rev-parse', 'HEAD']);
    if (head !== notes.read(task).left) await bench.rescue(head);
    const unpushed = await submodulesWithOwnCommits(git);
    if (unpushed.length > 0) {
      throw new Error(
        `${git.dir} is kept, since the submodule ${someOf(unpushed)} has commits that exist only there. Push them.`,
      );
    }
  }
  await removeWorktree(bench.repo, git.dir);
  return backup;
}
