// Readies a task's folder: before the claim, and for each run.
import { Refusal } from '../text/errors.ts';
import { type Backup, sequelsOf } from './backups/manifest.ts';
import { restoreBackup } from './backups/restore.ts';
import { checkOutBase, checkOutBranch, hasStrayCommits, returnToBranch } from './branch.ts';
import type { Checkout } from './checkout.ts';
import { copyBranches, createFolder } from './folder.ts';
import { local } from './git.ts';
import { turnOnHooks } from './hooks.ts';
import { Damage, forgetRefs } from './keep.ts';
import { rebuild, secure, secureIfUnused } from './reclaim.ts';
import { type Status, unfinishedCommand } from './status.ts';
import { type TakeIn, takeIn } from './take-in.ts';
import { tidy, unsavedWork } from './tidy.ts';

export interface OpenRequest {
  base: string;
  /** None for a report task, which works on a detached HEAD. */
  branch: string | undefined;
  /** A backup's id. */
  restore?: string;
  /** Whether a branch that has no commit of its own should start from the base as it now is. */
  recut?: boolean;
  /** With this, the base is merged into a branch that lacks it. */
  takeIn?: TakeIn;
}

export interface OpenCheckout {
  dir: string;
  commit: string;
  /** The base's commit. */
  base: string;
  /** The files at which the merge of the base has stopped. */
  conflicts?: string[];
  /** Unpushed commits that conflicted with the remote branch. */
  backup?: Backup;
  /** Why the backup that was asked for is not back in place. */
  unrestored?: string;
}

/** Makes the folder, or backs up the untracked files in it. Tracked changes are a person's, and are refused. */
export async function prepare(checkout: Checkout, base: string): Promise<Backup | undefined> {
  if (!checkout.exists()) return create(checkout, base);
  if (await secureIfUnused(checkout)) return undefined;
  const repaired = await repair(checkout, async () => base);
  if (repaired) return repaired;
  const status = await checkout.status();
  const unsaved = unsavedWork(checkout.dir, status);
  if (unsaved) throw new Error(unsaved);
  return checkout.backUpAndClean(checkout.reason('untracked files before a claim'), { status });
}

/** Makes the folder if need be, keeps whatever was committed in it since its last run, and gives the base's commit. */
export async function enter(checkout: Checkout, base: string, branch?: string): Promise<string> {
  const { git, mirror, notes } = checkout;
  await mirror.update(base, ...(branch ? [branch] : []));
  const start = await mirror.startOf(base);
  if (!checkout.exists()) await create(checkout, base);
  const status = (await secureIfUnused(checkout)) ?? (await recover(checkout, base));

  const { position } = notes.read();
  const isAway = position && status.branch !== position.branch;
  if (isAway && position.branch) await returnToBranch(checkout, position, status);
  else if (status.branch === base) await git.run(['update-ref', '--no-deref', 'HEAD', status.head]);

  // These two are about to move.
  const heads = await git.refs('refs/heads');
  const strays: string[] = [];
  for (const tip of new Set([status.branch ? undefined : status.head, heads.get(local(base))?.commit])) {
    if (tip && (await hasStrayCommits(checkout, position ?? { start, base: start }, tip))) strays.push(tip);
  }
  for (const tip of strays) await checkout.rescue(tip);
  heads.delete(local(base));
  if (heads.size + strays.length > 0) await checkout.keep(position?.branch ?? branch);
  await copyBranches(git, base, start);
  return start;
}

export async function open(checkout: Checkout, request: OpenRequest): Promise<OpenCheckout> {
  const { branch, restore, recut } = request;
  const { git, mirror, notes, stateDir, dir } = checkout;
  const base = await enter(checkout, request.base, branch);
  const { commit, backup } = await (branch
    ? checkOutBranch(checkout, branch, base, recut)
    : checkOutBase(checkout, base));
  notes.amend({ position: { branch, start: commit, base }, damage: undefined });
  const opened: OpenCheckout = { dir, commit, base, backup };
  if (request.takeIn && !(await mirror.git.isAncestor(base, commit)))
    opened.conflicts = await takeIn(checkout, commit, base, request.takeIn);
  await checkout.updateSubmodules();

  try {
    if (restore && opened.conflicts) throw new Refusal('the merge of the base began afresh');
    const ids = restore ? [restore, ...sequelsOf(stateDir, restore).map(({ id }) => id)] : [];
    for (const id of ids) await restoreBackup(stateDir, id, git);
  } catch (error) {
    // The backup stays, and a refusal would only repeat: the run goes on without it.
    if (!(error instanceof Refusal)) throw error;
    opened.unrestored = error.message;
  }
  turnOnHooks(checkout);
  return opened;
}

/** Secures the repository between runs. If it must be made again, the files that differ go into a backup. */
export async function repair(checkout: Checkout, baseBranch: () => Promise<string>): Promise<Backup | undefined> {
  const { mirror, notes } = checkout;
  const { position } = notes.read();
  try {
    await secure(checkout, position);
    return undefined;
  } catch (error) {
    if (!(error instanceof Damage)) throw error;
    const base = await baseBranch();
    await mirror.update(base);
    const start = await mirror.startOf(base);
    const sound = position && (await mirror.has(position.start)) ? position : { start, base: start };
    notes.amend({ position: sound });
    await rebuild(checkout, sound, error.message);
    return checkout.backUpAndClean(checkout.reason(`the repository was made again, since ${error.message}`));
  }
}

async function recover(checkout: Checkout, base: string): Promise<Status> {
  await repair(checkout, async () => base);
  const { position, isChanging } = checkout.notes.read();
  if (isChanging || unfinishedCommand(checkout.dir))
    await checkout.changing(() => tidy(checkout, position, checkout.reason('a merge left by a crash')));
  return checkout.status();
}

async function create({ git, mirror, notes, task }: Checkout, base: string): Promise<undefined> {
  await mirror.update(base);
  await forgetRefs(mirror, task);
  notes.forget();
  notes.amend({ unfinished: true });
  const start = await createFolder(git, mirror, base);
  notes.amend({ unfinished: undefined, position: { start, base: start } });
}
