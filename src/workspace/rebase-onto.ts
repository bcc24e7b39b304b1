import { REBASE } from './branch.ts';
import { createFolder, deleteFolder } from './folder.ts';
import type { Git } from './git.ts';
import { copyOut } from './keep.ts';
import type { Mirror } from './mirror.ts';
import { signCommits } from './sign.ts';

export interface RebaseRequest {
  commit: string;
  /** The head of the pull request when it was merged. */
  merged: string;
  /** An earlier head of it, for when others added commits that were never fetched. */
  known: string;
  base: string;
}

/**
 * After a squash or a rebase the base has a pull request's changes but not its commits, so a branch that went on from
 * them would conflict with its own past. This moves the later commits onto the base, in git's throw-away folder.
 * Where there is no need it returns `commit` itself, and where they do not fit, nothing.
 */
export async function rebaseOntoBase(mirror: Mirror, git: Git, request: RebaseRequest): Promise<string | undefined> {
  const { commit, merged, known, base } = request;
  const isKnown = await mirror.has(merged);
  if (isKnown && (await mirror.git.isAncestor(merged, await mirror.startOf(base)))) return commit;
  const onto = await createFolder(git, mirror, base, commit);
  const { ok } = await git.attempt([...REBASE, '--onto', onto, isKnown ? merged : known]);
  const moved = ok ? await copyOut(mirror, git) : undefined;
  await deleteFolder(git.dir);
  return moved && signCommits(mirror, moved);
}
