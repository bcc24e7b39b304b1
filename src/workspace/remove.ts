import { basename, dirname, join } from 'node:path';
import { ignoredFiles } from './backups/ignored.ts';
import type { Backup } from './backups/manifest.ts';
import type { Checkout } from './checkout.ts';
import { deleteFolder } from './folder.ts';
import { splitLines } from './git.ts';
import { forgetRefs } from './keep.ts';
import { repair } from './open.ts';

export interface Removed {
  backup?: Backup;
  /** Ignored files that did not fit into the backup. */
  unsaved: string[];
}

/** Deletes a task's folder, once its commits are in the mirror and its other files in a backup. */
export async function remove(checkout: Checkout, baseBranch: () => Promise<string>): Promise<Removed> {
  const removed = checkout.exists() ? await saveAll(checkout, baseBranch) : { unsaved: [] };
  await forgetRefs(checkout.mirror, checkout.task);
  await deleteFolder(privateDirOf(checkout.dir));
  await deleteFolder(checkout.dir);
  checkout.notes.forget();
  return removed;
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
