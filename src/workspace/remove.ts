import { basename, dirname, join } from 'node:path';
import { ignoredFiles } from './backups/ignored.ts';
import type { Backup } from './backups/manifest.ts';
import type { Checkout } from './checkout.ts';
import { deleteFolder } from './folder.ts';
import { splitLines } from './git.ts';
import { forgetRefs } from './keep.ts';
import { repair } from './open.ts';
import { someOf } from './status.ts';
import { unsavedWork } from './tidy.ts';

export interface Removed {
  backup?: Backup;
  /** Ignored files that did not fit into the backup. */
  unsaved: string[];
}

export type Freed = { backup?: Backup } | { obstacle: string };

/** Deletes a task's folder, once its commits are in the mirror and its other files in a backup. */
export async function remove(checkout: Checkout, baseBranch: () => Promise<string>): Promise<Removed> {
  const removed = checkout.exists() ? await saveAll(checkout, baseBranch) : { unsaved: [] };
  await deleteFolder(privateDirOf(checkout.dir));
  await discard(checkout);
  return removed;
}

/**
 * The same for a task that may go on. The agent's conversation stays, and so does the whole folder if a person has left changes
 * in it, or if anything would be lost.
 */
export async function free(checkout: Checkout, baseBranch: () => Promise<string>): Promise<Freed> {
  const { dir, git, notes } = checkout;
  let backup: Backup | undefined;
  if (checkout.exists()) {
    const repaired = await repair(checkout, baseBranch);
    const changes = unsavedWork(dir, await checkout.status());
    if (changes) return { obstacle: changes };
    const { unsaved } = await ignoredFiles(git, notes.read().setUpAt);
    if (unsaved.length > 0) return { obstacle: `${dir} has ignored files too large for a backup (${someOf(unsaved)})` };
    backup = (await saveAll(checkout, baseBranch)).backup ?? repaired;
  }
  for (const name of ['home', 'tmp']) await deleteFolder(join(privateDirOf(dir), name));
  await discard(checkout);
  return { backup };
}

async function discard({ mirror, task, dir, notes }: Checkout): Promise<void> {
  await forgetRefs(mirror, task);
  await deleteFolder(dir);
  notes.forget();
}

/** Holds the HOME and /tmp of the programs that work in `dir`. */
export function privateDirOf(dir: string): string {
  return join(dirname(dir), '.private', basename(dir));
}

async function saveAll(checkout: Checkout, baseBranch: () => Promise<string>): Promise<Removed> {
  const { git, notes } = checkout;
  const repaired = await repair(checkout, baseBranch);
  const { position, setUpAt } = notes.read();
  const status = await checkout.status();
  const { saved, unsaved } = await ignoredFiles(git, setUpAt);
  const backup = await checkout.backUpAndClean(checkout.reason('its folder was removed'), {
    status: { ...status, untracked: [...status.untracked, ...saved] },
  });
  for (const entry of splitLines(await git.run(['stash', 'list', '--format=%H']))) await checkout.rescue(entry);
  await checkout.keep(position?.branch);
  return { backup: backup ?? repaired, unsaved };
}
