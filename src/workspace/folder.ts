// Makes and deletes the folders that runs work in.
import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { runProgram } from '../processes/spawn.ts';
import { messageOf } from '../text/errors.ts';
import { MINUTE } from '../text/time.ts';
import { FETCH, type Git, local } from './git.ts';
import { createGitDir, setOriginHead } from './git-dir.ts';
import type { Mirror } from './mirror.ts';
import { provide } from './provide.ts';
import { updateSubmodules } from './submodules.ts';

/** Replaces whatever is in git's folder, which must hold nobody's work, with a checkout of `commit` or else the base. */
export async function createFolder(git: Git, mirror: Mirror, base: string, commit?: string): Promise<string> {
  const start = await mirror.startOf(base);
  await provide(mirror, start, ...(commit ? [commit] : []));
  await deleteFolder(git.dir);
  mkdirSync(git.dir, { recursive: true });
  createGitDir(git.dir, mirror, commit ?? start);
  await git.run(['reset', '--quiet', '--hard']);
  await updateSubmodules(git, mirror, start);
  await copyBranches(git, base, start);
  return start;
}

/** Gives the repository `origin/*`, the tags as the mirror has them, and the base branch at `start`. HEAD must not be on that. */
export async function copyBranches(git: Git, base: string, start: string): Promise<void> {
  const refspecs = [`+${local('*')}:refs/remotes/origin/*`, '+refs/tags/*:refs/tags/*', `+${start}:${local(base)}`];
  await git.run([...FETCH, '--prune', '--update-shallow', 'origin', ...refspecs]);
  setOriginHead(git.dir, base);
}

export async function deleteFolder(dir: string): Promise<void> {
  // Renamed first, since a half-deleted checkout would look like one with tracked changes.
  const doomed = join(dirname(dir), `.deleted-${basename(dir)}`);
  await removeAll(doomed);
  if (!existsSync(dir)) return;
  renameSync(dir, doomed);
  await removeAll(doomed);
}

/** Some tools, Go among them, make their folders read-only. If that stops the work, it is undone and the work repeated. */
export function withAccessTo<T>(dir: string, work: () => Promise<T>): Promise<T> {
  return work().catch(async (error) => {
    if (!/EACCES|EPERM|Permission denied|insufficient permission/.test(messageOf(error))) throw error;
    await runProgram('/bin/chmod', ['-R', 'u+rwX', dir], { env: {}, timeoutMs: 10 * MINUTE });
    return work();
  });
}

function removeAll(path: string): Promise<void> {
  return withAccessTo(path, () => rm(path, { recursive: true, force: true }));
}
