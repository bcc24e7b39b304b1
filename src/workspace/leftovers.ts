import { basename } from 'node:path';
import type { Bench } from './bench.ts';
import { hasStrayCommits, returnToBranch } from './branch.ts';
import { joinZ } from './git.ts';
import type { Opened } from './notes.ts';
import { mayCommit } from './screen.ts';
import { isClean, type Status } from './status.ts';

/**
 * After a clean exit: if tracked files are still modified, or nothing was committed, commits what is left. Returns the
 * files that it skipped, which stay for the next sweep.
 */
export async function commitLeftovers(bench: Bench, opened: Opened, since: string, message: string): Promise<string[]> {
  let status = await bench.status();
  if (status.edits.some(({ conflicted }) => conflicted) || bench.unfinished() === 'rebase') {
    return [...status.edits.map(({ path }) => path), ...status.untracked];
  }
  if (opened.branch && status.branch !== opened.branch) {
    // What is committed next must not land on whichever branch the agent wandered to: that may be the user's.
    await bench.git.run(['update-ref', '--no-deref', 'HEAD', status.head]);
    if (!(await hasStrayCommits(bench, opened, status.head)))
      await bench.git.attempt(['checkout', opened.branch, '--']);
    status = await bench.status();
  }

  const due =
    !isClean(status) && (status.edits.length > 0 || status.head === since || opened.known.includes(status.head));
  const skipped = due ? await commit(bench, status, message) : [];
  if (status.branch !== opened.branch) {
    await returnToBranch(bench, opened, { head: await bench.git.line(['rev-parse', 'HEAD']) });
  }
  return skipped;
}

async function commit(bench: Bench, { edits, untracked }: Status, message: string): Promise<string[]> {
  const { git } = bench;
  const removed = edits.filter(({ staged, unstaged }) => staged === 'D' || unstaged === 'D').map(({ path }) => path);
  const removedNames = new Set(removed.map((path) => basename(path)));
  const isFit = (path: string, isAdded: boolean) => mayCommit(git, path, isAdded && !removedNames.has(basename(path)));
  const added: string[] = [];
  const skipped: string[] = [];
  const unstaged: string[] = [];
  // What a merge brought in is not the agent's, and the screen of its commit tells the two apart.
  const isMerging = bench.unfinished() === 'merge';
  for (const edit of edits) {
    if (edit.unstaged === 'D' || edit.staged === 'D') continue;
    if (isMerging || (await isFit(edit.path, edit.staged === 'A' || edit.unstaged === 'A'))) {
      added.push(edit.path);
    } else {
      skipped.push(edit.path);
      if (edit.staged !== '.') unstaged.push(edit.path);
    }
  }
  for (const path of untracked) ((await isFit(path, true)) ? added : skipped).push(path);

  const each = async (args: string[], paths: string[]) => paths.length > 0 && git.run(args, { input: joinZ(paths) });
  await each(['--literal-pathspecs', 'reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul'], unstaged);
  await each(['update-index', '--force-remove', '-z', '--stdin'], removed);
  await each(['update-index', '--add', '--replace', '-z', '--stdin'], added);
  if (await git.holds(['diff-index', '--cached', '--quiet', 'HEAD', '--'])) return skipped;
  await git.run(['commit', '--quiet', '--cleanup=whitespace', '--allow-empty-message', '--file=-'], {
    ...(await bench.signed()),
    input: message,
  });
  return skipped;
}
