// In format 1, `WORKSPACE_MODE=checkout` lent the user's own checkout to a run. The run's work moves to its task's folder.
import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import * as z from 'zod';
import { isSameFolder } from '../storage/paths.ts';
import { readStored } from '../storage/stored.ts';
import type { Run } from '../workflow/run.ts';
import { backUpAndClean } from '../workspace/backups/back-up-and-clean.ts';
import { findBackup } from '../workspace/backups/manifest.ts';
import { type Checkout, SETTINGS_FILES } from '../workspace/checkout.ts';
import { statIn } from '../workspace/contents.ts';
import { local } from '../workspace/git.ts';
import { rescue } from '../workspace/keep.ts';
import { workRef } from '../workspace/mirror.ts';
import { open } from '../workspace/open.ts';
import { readStatus, unfinishedCommand } from '../workspace/status.ts';

const Original = z.object({ head: z.string(), branch: z.string().optional() });
const Loan = z.object({ stateDir: z.string(), task: z.string(), original: Original.optional() });

/** `ownFolders` may lie in the checkout, and are never a run's work. */
export async function returnLentCheckout(
  checkout: Checkout,
  run: Run | undefined,
  ownFolders: string[],
): Promise<void> {
  const { mirror, stateDir, task } = checkout;
  const path = join(mirror.clone.gitDir, 'ccloop/workdir.json');
  const loan = readStored(path, Loan);
  if (loan?.task !== task || !isSameFolder(loan.stateDir, stateDir)) return;

  const id = `${run?.id ?? task}-upgrade`;
  const branch = run?.role === 'author' ? run.branch : undefined;
  if (loan.original) await restoreOriginal(checkout, loan.original, { id, branch, ownFolders });
  if (run?.place) {
    await open(checkout, { base: run.terms.base, branch, restore: branch && findBackup(stateDir, id)?.id });
    if (!branch) await checkout.switchTo('--detach', run.evidence.commit ?? run.place.commit);
  }
  rmSync(path);
}

async function restoreOriginal(
  { mirror, stateDir, task }: Checkout,
  original: z.infer<typeof Original>,
  { id, branch, ownFolders }: { id: string; branch: string | undefined; ownFolders: string[] },
): Promise<void> {
  const { git } = mirror.clone;
  const kept = {
    tracked: SETTINGS_FILES,
    untracked: [...SETTINGS_FILES, ...ownFolders.map((dir) => relative(git.dir, dir))],
  };
  const status = await readStatus(git, kept);
  if (status.branch === original.branch && status.head === original.head) return;

  await mirror.fetchFromClone(['--no-tags'], [status.head]);
  const tip = branch && (await mirror.git.commitOf(workRef(branch)));
  if (branch && tip && (await mirror.git.isAncestor(tip, status.head))) await mirror.set(workRef(branch), status.head);
  await rescue(mirror, task, status.head);
  await backUpAndClean(git, {
    stateDir,
    label: { id, task, cause: 'moved out of the workdir by the upgrade' },
    kept,
    status,
  });

  const command = unfinishedCommand(git.dir);
  if (command) await git.run([command, '--quit']);
  const stays = original.branch && (await git.commitOf(local(original.branch)));
  const target = stays && original.branch ? [original.branch] : ['--detach', original.head];
  await git.run(['checkout', '--quiet', '--no-overwrite-ignore', ...target, '--']);
  if (statIn(git.dir, '.gitmodules')) await git.run(['submodule', 'update', '--init', '--recursive', '--checkout']);
}
