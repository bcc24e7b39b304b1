import { REBASE } from './branch.ts';
import type { Repository } from './repository.ts';
import { addWorktree, removeWorktree } from './worktrees.ts';

export interface Transplant {
  commit: string;
  /** The head of the pull request when it was merged. */
  merged: string;
  base: string;
}

/**
 * After a squash or a rebase the base has a pull request's changes but not its commits, so a branch that went on from
 * them would conflict with its own past. This moves the later commits onto the base, in a throw-away checkout at `dir`.
 * Where there is no need, or they do not fit, it returns `commit` itself.
 */
export async function transplant(repo: Repository, dir: string, { commit, merged, base }: Transplant): Promise<string> {
  const onto = await repo.startOf(base);
  if ((await repo.git.attempt(['merge-base', '--is-ancestor', merged, onto])).ok) return commit;
  await addWorktree(repo, dir, commit);
  const git = repo.git.at(dir);
  const { ok } = await git.attempt([...REBASE, '--onto', onto, merged], { env: await repo.identity() });
  const moved = ok ? await git.line(['rev-parse', 'HEAD']) : commit;
  await removeWorktree(repo, dir);
  return moved;
}
