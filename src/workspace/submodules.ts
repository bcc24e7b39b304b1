import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from './git.ts';

/** Brings the submodules to the commits that HEAD records. git refuses where that would overwrite an edit. */
export async function updateSubmodules(git: Git): Promise<void> {
  if (hasSubmodules(git)) await git.run(['submodule', 'update', '--init', '--recursive', '--checkout']);
}

/** Those with commits that no remote has. A worktree's submodules keep their history inside it. */
export async function submodulesWithOwnCommits(git: Git): Promise<string[]> {
  if (!hasSubmodules(git)) return [];
  const check = 'test -z "$(git rev-list -1 HEAD --branches --not --remotes --tags)" || echo "$displaypath"';
  return (await git.run(['submodule', 'foreach', '--quiet', '--recursive', check])).split('\n').filter(Boolean);
}

function hasSubmodules(git: Git): boolean {
  return existsSync(join(git.dir, '.gitmodules'));
}
