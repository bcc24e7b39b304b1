import type { Backup } from './backups/manifest.ts';
import { returnToBranch } from './branch.ts';
import type { Checkout, Reason } from './checkout.ts';
import type { Position } from './notes.ts';
import { type Status, someOf, unfinishedCommand } from './status.ts';

/** Why the files there forbid a claim. */
export function unsavedWork(dir: string, { edits }: Status): string | undefined {
  if (edits.length > 0)
    return `${dir} has tracked changes (${someOf(edits.map(({ path }) => path))}); commit or undo them`;
  const command = unfinishedCommand(dir);
  return command && `a git ${command} is in progress in ${dir}; finish or abort it`;
}

/** Backs up and cleans what a run left, and ends on the task's branch, with its commits. */
export async function tidy(
  checkout: Checkout,
  position: Position | undefined,
  reason: Reason,
  known?: Status,
): Promise<Backup | undefined> {
  const status = known ?? (await checkout.status());
  const backup = await checkout.backUpAndClean(reason, { status });
  await giveUpUnfinished(checkout, status.head, position?.branch);
  if (position?.branch && status.branch !== position.branch)
    await returnToBranch(checkout, position, await checkout.status());
  return backup;
}

/** Like `tidy`, but the run's commits go into the backup too. */
export async function goBack(
  checkout: Checkout,
  { branch, start }: Position,
  reason: Reason,
): Promise<Backup | undefined> {
  const { git } = checkout;
  const status = await checkout.status();
  const hasStrayed = status.branch !== branch;
  // Another branch keeps its commits.
  if (hasStrayed) await git.run(['update-ref', '--no-deref', 'HEAD', status.head]);
  const backup = await checkout.backUpAndClean(reason, { base: start, status });
  await giveUpUnfinished(checkout, start);
  if (!hasStrayed || !branch) return backup;
  await returnToBranch(checkout, { branch, start, base: start }, { head: start });
  return (await checkout.backUpAndClean(reason, { base: start })) ?? backup;
}

/** The files are clean by now, so only git's record of the command is left to go. */
async function giveUpUnfinished(checkout: Checkout, head: string, branch?: string): Promise<void> {
  const command = unfinishedCommand(checkout.dir);
  if (!command) return;
  await checkout.git.run([command, '--quit']);
  if (command !== 'rebase' || !branch) return;
  // Half a rebase is not the task's work: that is still whole, on its branch.
  await checkout.rescue(head);
  await checkout.switchTo(branch);
}
