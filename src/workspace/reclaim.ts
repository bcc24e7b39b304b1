// After other code has run in a task's folder: makes its repository safe to use, or makes it again.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { listFolder } from '../storage/files.ts';
import { saveFolder } from './backups/save.ts';
import type { Checkout } from './checkout.ts';
import { statIn } from './contents.ts';
import { Git, local } from './git.ts';
import { createGitDir, hasGitDir, resetGitDir } from './git-dir.ts';
import { type IndexEntry, readIndex } from './index-entries.ts';
import { copyOut, Damage, forgetRefs, rescue } from './keep.ts';
import { keepLargeFiles } from './lfs.ts';
import { workRef } from './mirror.ts';
import type { Position } from './notes.ts';
import { isClean, type Status, unfinishedCommand } from './status.ts';
import { submoduleSource, submodulesIn } from './submodules.ts';

/**
 * Resets the config and hooks of the task's repository and its submodules, and gives its index. Throws `Damage` if it
 * is beyond that.
 */
export async function secure(checkout: Checkout, position: Position | undefined): Promise<IndexEntry[]> {
  const { git } = checkout;
  await reset(checkout, position);
  const related = await git.attempt(
    position ? ['merge-base', 'HEAD', position.start, position.base] : ['rev-parse', 'HEAD'],
  );
  if (related.exitCode === undefined) throw git.failure(['merge-base'], related);
  if (!related.ok) throw new Damage('its history was replaced');
  return secureSubmodules(checkout, git);
}

/**
 * A quick way for a folder that is new or was prepared ahead. If it is clean, has no submodules and stands where ccloop
 * put it, this secures it and gives its status.
 */
export async function secureIfUnused(checkout: Checkout): Promise<Status | undefined> {
  const { dir, notes } = checkout;
  const { position, isChanging } = notes.read();
  const isPlain = !isChanging && !statIn(dir, '.gitmodules') && !statIn(dir, '.git/modules') && !unfinishedCommand(dir);
  if (!position || position.branch || !hasGitDir(dir) || !isPlain) return undefined;
  await reset(checkout, position);
  const status = await checkout.status().catch(() => undefined);
  return status && isClean(status) && status.head === position.start ? status : undefined;
}

async function reset(checkout: Checkout, position: Position | undefined): Promise<void> {
  if (!hasGitDir(checkout.dir)) throw new Damage('its .git folder was removed');
  resetGitDir(checkout.dir, checkout.mirror);
  checkout.ignoreGivenFiles();
  await checkout.unlock(position?.branch);
}

/** Makes a new repository around the files, at the last commit that is known to be sound. They become its changes. */
export async function rebuild(checkout: Checkout, position: Position, damage: string): Promise<void> {
  const { git, mirror, dir, notes, task } = checkout;
  const { branch, start } = position;
  notes.amend({ damage });
  await forgetRefs(mirror, task);
  const kept = (branch && (await mirror.git.commitOf(workRef(branch)))) || start;
  const salvaged =
    branch && hasGitDir(dir) ? await copyOut(mirror, git, local(branch)).catch(() => undefined) : undefined;
  const commit = salvaged && (await mirror.git.isAncestor(kept, salvaged)) ? salvaged : kept;
  if (salvaged) await keepLargeFiles(mirror, dir);

  await setAside(checkout, git);
  const isEmpty = listFolder(dir).length === 0;
  createGitDir(dir, mirror, commit);
  checkout.ignoreGivenFiles();
  await git.run(['reset', '--quiet', isEmpty ? '--hard' : '--mixed']);
  if (branch) await checkout.switchTo('-B', branch);
  await secureSubmodules(checkout, git);
}

/** git looks into every submodule, and obeys its config. The commits that only a submodule has are kept on the way. */
async function secureSubmodules(checkout: Checkout, git: Git): Promise<IndexEntry[]> {
  const { mirror, task } = checkout;
  const index = await readIndex(git).catch((error: Error) => {
    throw /index/.test(error.message.replace(git.dir, '')) ? new Damage('its index is broken') : error;
  });
  for (const [path, recorded] of submodulesIn(index)) {
    if (!statIn(git.dir, `${path}/.git`)) continue;
    const inner = git.at(join(git.dir, path));
    const isInPlace = hasGitDir(inner.dir);
    if (isInPlace) resetGitDir(inner.dir, submoduleSource(mirror));
    const head = await copyOut(mirror, inner).catch(() => undefined);
    if (head) await rescue(mirror, task, head);
    if (!head || !isInPlace) {
      const commit = head ?? ((await mirror.has(recorded)) ? recorded : undefined);
      await setAside(checkout, inner);
      if (!commit) continue;
      createGitDir(inner.dir, submoduleSource(mirror), commit);
      await inner.run(['reset', '--quiet', '--mixed']);
    }
    await secureSubmodules(checkout, inner);
  }
  // Submodules are kept in place, and `git submodule update` would obey whatever an agent left here.
  if (statIn(git.dir, '.git/modules')) await setAside(checkout, git, '.git/modules');
  return index;
}

/** A `.git` folder gets a backup of its own, since commits may still be got out of it. A file or link just goes. */
async function setAside(checkout: Checkout, { dir, env }: Git, folder = '.git'): Promise<void> {
  const { stateDir, task } = checkout;
  if (statIn(dir, folder)?.isDirectory()) {
    const { id, cause } = checkout.reason(`a ${folder} folder that could not be used`);
    await saveFolder(new Git(dir, env), folder, stateDir, { id: `${id}-git`, cause, task });
  }
  await rm(join(dir, folder), { recursive: true, force: true });
}
