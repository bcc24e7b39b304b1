// What a task's folder gets besides its commits: copies of the user's ignored files, and what SETUP_COMMAND makes.
import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { ignoredFiles } from './backups/ignored.ts';
import type { Backup } from './backups/manifest.ts';
import { checkOutBase } from './branch.ts';
import { untrackedRoots, withoutBulkFolders } from './bulk.ts';
import type { Checkout } from './checkout.ts';
import { statIn } from './contents.ts';
import { copyFilesInto } from './copied-files.ts';
import { enableHooks, ignorePaths, saveHooks } from './git-dir.ts';
import { enter, repair } from './open.ts';
import { isAmong } from './status.ts';
import { tidy } from './tidy.ts';

export interface Setup {
  command: string | undefined;
  /** Paths in the user's clone. */
  files: string[];
}

/** Differs whenever setting up this commit could give another result. */
export function setupKey(workdir: string, { command, files }: Setup, commit: string): string {
  const versions = files.map((path) => [path, statSync(join(workdir, path)).mtimeMs]);
  return createHash('sha256')
    .update(JSON.stringify([command, command && commit, versions]))
    .digest('hex');
}

/**
 * Copies the files, and gives true if the command must run next. `fromBase` says that the task's run will begin at the
 * base, and not where the folder now stands.
 */
export async function beginSetUp(checkout: Checkout, setup: Setup, base: string, fromBase: boolean): Promise<boolean> {
  const { git, mirror, notes, dir } = checkout;
  const { command, files } = setup;
  if (!command && files.length === 0) return false;
  await mirror.update(base);
  const start = await mirror.startOf(base);
  const key = setupKey(mirror.clone.git.dir, setup, start);
  const { setUp, setUpFor, position, copied = [] } = notes.read();
  const isCurrent = setUp && setUpFor === key;
  if (!isCurrent) await undoSetUp(checkout);
  if (!isCurrent && fromBase && position?.start !== start) {
    await checkOutBase(checkout, await enter(checkout, base));
    notes.amend({ position: { start, base: start } });
    await checkout.updateSubmodules();
  }
  notes.amend({ copied: [...new Set([...copied, ...files])] });
  checkout.ignoreGivenFiles();
  await copyFilesInto(git, mirror.clone, isCurrent ? files.filter((path) => !statIn(dir, path)) : files);
  if (isCurrent) return false;

  notes.amend({ setUp: !command, setUpFor: key, beforeSetUp: command ? await untrackedRoots(git) : undefined });
  if (command) enableHooks(dir, mirror);
  return command !== undefined;
}

/** Gives the backup of the tracked files that the command changed, or of all that a failed one left. */
export async function endSetUp(
  checkout: Checkout,
  passed: boolean,
  base: () => Promise<string>,
): Promise<Backup | undefined> {
  const { dir, notes } = checkout;
  if (!checkout.exists()) return undefined;
  if (passed && !notes.read().setUp) {
    saveHooks(dir, notes.hooksDir);
    notes.amend({ setUp: true });
  }
  const repaired = await repair(checkout, base);
  await noteWhatWasMade(checkout, passed);
  return (await tidy(checkout, notes.read().position, checkout.reason('left over after SETUP_COMMAND'))) ?? repaired;
}

/** If the command passed, git ignores all of that from now on. */
async function noteWhatWasMade(checkout: Checkout, passed: boolean): Promise<void> {
  const { git, notes } = checkout;
  const { beforeSetUp } = notes.read();
  if (!beforeSetUp) return;
  const made = (await untrackedRoots(git)).filter((root) => !beforeSetUp.includes(root));
  const { bulk, files } = withoutBulkFolders(passed ? (await checkout.status()).untracked : [], made);
  const unignored = [...bulk.map((folder) => folder.slice(0, -1)), ...files];
  notes.amend({ made, unignored, setUpAt: Date.now(), beforeSetUp: undefined });
  checkout.ignoreGivenFiles();
}

/** Few commands can run twice in one place, so what the last one made goes first. What changed since is backed up. */
async function undoSetUp(checkout: Checkout): Promise<void> {
  const { git, notes } = checkout;
  const { made = [], setUpAt } = notes.read();
  notes.amend({ setUp: undefined });
  if (made.length === 0) return;
  const { saved, unsaved } = await ignoredFiles(git, setUpAt);
  const status = { ...(await checkout.status()), untracked: saved.filter((path) => isAmong(path, made)) };
  await checkout.backUpAndClean(checkout.reason('changed files of an earlier setup'), { status });
  const safe = made.filter((root) => !unsaved.some((path) => isAmong(path, [root])));
  if (safe.length > 0) await git.attempt(['--literal-pathspecs', 'clean', '-xdffq', '--', ...safe]);
  notes.amend({ made: undefined, unignored: undefined });
  ignorePaths(git.dir, checkout.mirror, checkout.givenFiles());
}
