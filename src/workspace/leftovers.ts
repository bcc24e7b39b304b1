import { hasStrayCommits, returnToBranch } from './branch.ts';
import { untrackedRoots, withoutBulk } from './bulk.ts';
import type { Checkout } from './checkout.ts';
import { type CommitRequest, commitStaged } from './commit-staged.ts';
import { joinZ } from './git.ts';
import { filesWithMarkers } from './markers.ts';
import type { Position } from './notes.ts';
import { mayCommit } from './scan.ts';
import { isClean, type Status, unfinishedCommand } from './status.ts';

/**
 * After a clean exit: if tracked files are still modified, or nothing was committed, commits what is left. Returns the
 * files that it skipped, which stay for the next clean-up, and the status if that still holds.
 */
export async function commitLeftovers(
  checkout: Checkout,
  position: Position,
  request: CommitRequest,
): Promise<{ skipped: string[]; status?: Status }> {
  let status = await checkout.status();
  if (status.edits.some(({ conflicted }) => conflicted) || unfinishedCommand(checkout.dir) === 'rebase')
    return { skipped: pathsOf(status), status };
  if (position.branch && status.branch !== position.branch) {
    // What is committed next must not land on whichever branch the agent went to, such as the base.
    await checkout.git.run(['update-ref', '--no-deref', 'HEAD', status.head]);
    if (!(await hasStrayCommits(checkout, position, status.head)))
      await checkout.git.attempt(['checkout', position.branch, '--']);
    status = await checkout.status();
  }

  const isUncommitted = [position.start, position.base].includes(status.head);
  const isLeft = !isClean(status) && (status.edits.length > 0 || isUncommitted || request.keepsNewFiles);
  const due = isLeft || isMerging(checkout);
  const skipped = due ? await commit(checkout, status, position, request) : [];
  const isAway = status.branch !== position.branch;
  if (isAway) await returnToBranch(checkout, position, { head: await checkout.git.line(['rev-parse', 'HEAD']) });
  return { skipped, status: due || isAway ? undefined : status };
}

async function commit(
  checkout: Checkout,
  status: Status,
  position: Position,
  request: CommitRequest,
): Promise<string[]> {
  const { git } = checkout;
  const skipped = await stage(checkout, status);
  // A merge that was resolved in the branch's favour changes no file, and must be committed all the same.
  if (!isMerging(checkout) && (await git.holds(['diff-index', '--cached', '--quiet', 'HEAD', '--']))) return skipped;
  if ((await filesWithMarkers(git, '--cached')).length > 0) return pathsOf(status);
  await commitStaged(checkout, position, request);
  return skipped;
}

/** Stages what may be committed, and gives the rest. */
async function stage(checkout: Checkout, { edits, untracked }: Status): Promise<string[]> {
  const { git } = checkout;
  const { bulk, files } = withoutBulk(untracked, untracked.length > 0 ? await untrackedRoots(git) : []);
  const removed = edits.filter(({ staged, unstaged }) => staged === 'D' || unstaged === 'D').map(({ path }) => path);
  const isFit = (path: string) => mayCommit(git, path, checkout.mirror.scanRules);
  const added: string[] = [];
  const skipped = [...bulk];
  const unstaged: string[] = [];
  // What a merge brought in is not the agent's, and the scan of its commit tells the two apart.
  const takesAll = isMerging(checkout);
  for (const edit of edits) {
    if (edit.unstaged === 'D' || edit.staged === 'D') continue;
    if (takesAll || (await isFit(edit.path))) {
      added.push(edit.path);
    } else {
      skipped.push(edit.path);
      if (edit.staged !== '.') unstaged.push(edit.path);
    }
  }
  for (const path of files) ((await isFit(path)) ? added : skipped).push(path);

  const each = async (args: string[], paths: string[]) => paths.length > 0 && git.run(args, { input: joinZ(paths) });
  await each(['--literal-pathspecs', 'reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul'], unstaged);
  await each(['update-index', '--force-remove', '-z', '--stdin'], removed);
  await each(['update-index', '--add', '--replace', '-z', '--stdin'], added);
  return skipped;
}

function isMerging({ dir }: Checkout): boolean {
  return unfinishedCommand(dir) === 'merge';
}

function pathsOf({ edits, untracked }: Status): string[] {
  return [...edits.map(({ path }) => path), ...untracked];
}
