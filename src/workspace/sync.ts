import { Refusal } from '../text/errors.ts';
import { MERGE, REBASE } from './branch.ts';
import type { Checkout } from './checkout.ts';
import { local } from './git.ts';
import { enter } from './open.ts';
import { provide } from './provide.ts';
import { signCommits } from './sign.ts';
import { unfinishedCommand } from './status.ts';

export type Strategy = 'merge' | 'rebase';
export type Synced = { conflicts: string[] } | { from: string; commit: string; dir: string };

export interface SyncRequest {
  branch: string;
  base: string;
  strategy: Strategy;
}

/** Brings the base into a branch as it is published. It works on a detached HEAD, so no task's branch moves. */
export async function syncWithBase(checkout: Checkout, { branch, base, strategy }: SyncRequest): Promise<Synced> {
  const { git, mirror, notes, dir } = checkout;
  const onto = await enter(checkout, base, branch);
  const from = await mirror.git.commitOf(local(branch));
  if (!from) throw new Refusal(`The branch ${branch} no longer exists, so it cannot be synced.`);
  await provide(mirror, onto, from);
  await checkout.switchTo('--detach', from);
  notes.amend({ position: { start: from, base: onto } });

  const args = strategy === 'merge' ? [...MERGE, '-m', `Merge ${base} into ${branch}`, onto] : [...REBASE, onto];
  const finished = await checkout.changing(() => git.attempt(args));
  if (finished.ok) {
    await checkout.switchTo('--detach', await signCommits(mirror, await checkout.keep(undefined)));
    await checkout.updateSubmodules();
    return { from, commit: await checkout.keep(undefined), dir };
  }
  const conflicts = (await checkout.status()).edits.filter(({ conflicted }) => conflicted).map(({ path }) => path);
  if (unfinishedCommand(checkout.dir)) await git.run([strategy, '--abort']);
  if (conflicts.length === 0) throw new Refusal(git.failure(args, finished).message);
  return { conflicts };
}
