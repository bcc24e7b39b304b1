import { REBASE } from './branch.ts';
import type { Repository } from './repository.ts';
import { addWorktree, removeWorktree } from './worktrees.ts';

export interface Transplant {
  commit: string;
  /** The head of the pull request when it was merged. */
  merged: string;
  /** An earlier head of it, for when others added commits that were never fetched. */
  known: string;
  base: string;
}

/**
 * After a squash or a rebase the base has a pull request's changes but not its commits, so a branch that went on from
 * them would conflict with its own past. This moves the later commits onto the base, in a throw-away checkout at `dir`.
 * Where there is no need it returns `commit` itself, and where they do not fit, nothing.
 */
export async function transplant(repo: Repository, dir: string, request: Transplant): Promise<string | undefined> {
  const { commit, merged, known, base } = request;
  const onto = await repo.startOf(base);
  if ((await repo.git.attempt(['merge-base', '--is-ancestor', merged, onto])).ok) return commit;
  const shared = (await repo.git.attempt(['cat-file', '-e', merged])).ok ? merged : known;
  await addWorktree(repo, dir, commit);
  const git = repo.git.at(dir);
  const { ok } = await git.attempt([...REBASE, '--onto', onto, shared], { env: await repo.identity() });
  const moved = ok ? await git.line(['rev-parse', 'HEAD']) : undefined;
  await removeWorktree(repo, dir);
  return moved;
}
