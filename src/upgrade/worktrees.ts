// In format 1 a task's folder was a linked worktree of the user's clone. It gets a repository, and its files stay.
import { cpSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { listFolder, readLossyText } from '../storage/files.ts';
import { isSameFolder } from '../storage/paths.ts';
import type { Checkout } from '../workspace/checkout.ts';
import { statIn } from '../workspace/contents.ts';
import { copyBranches } from '../workspace/folder.ts';
import { FETCH, Git, joinLines, local, splitLines } from '../workspace/git.ts';
import { createGitDir, resetGitDir, type Source } from '../workspace/git-dir.ts';
import { readIndex } from '../workspace/index-entries.ts';
import { rescue } from '../workspace/keep.ts';
import { workRef } from '../workspace/mirror.ts';
import { provide } from '../workspace/provide.ts';
import { submoduleSource, submodulesIn } from '../workspace/submodules.ts';

/** The index, and git's record of a command that stopped half-way. */
const STATE_FILES =
  /^(?:index|sharedindex\..*|(?:MERGE|CHERRY_PICK|REVERT)_(?:HEAD|MSG|MODE)|rebase-(?:merge|apply)|sequencer)$/;

export async function convertWorktree(
  checkout: Checkout,
  baseBranch: string,
  branch: string | undefined,
): Promise<void> {
  const { git, mirror, notes, dir } = checkout;
  const record = recordOf(checkout, dir);
  if (!record) return;
  const old = new Git(record, mirror.git.env);
  const head = (await old.attempt(['rev-parse', '--verify', '--quiet', 'HEAD'])).stdout.trim();
  const base = await mirror.startOf(baseBranch);
  const tip = branch && (await mirror.git.commitOf(workRef(branch)));

  // Without a HEAD it counts as damaged, and its files are backed up when it is next used.
  if (head && checkout.exists()) {
    await convertSubmodules(checkout, dir, old);
    await mirror.fetchFromClone(['--no-tags'], await objectsOf(old, head));
    await provide(mirror, base, head);
    replaceGitDir(checkout, dir, record, mirror, head);
    await copyBranches(git, baseBranch, await mirror.startOf(baseBranch));
    if (branch && tip) await git.run(['update-ref', local(branch), tip]);
    const current = (await old.attempt(['symbolic-ref', '--quiet', 'HEAD'])).stdout.trim();
    if (branch && tip === head && current === local(branch)) await git.run(['symbolic-ref', 'HEAD', current]);
    await checkout.keep(undefined);
  }
  notes.amend({ position: { branch: tip ? branch : undefined, start: tip || base, base } });
  forget(record);
}

/** A reviewer's worktree holds nothing of value. */
export function forgetThrowAway(checkout: Checkout, run: string): void {
  const record = recordOf(checkout, join(dirname(checkout.dir), '.throw-away', `for-${run}`));
  if (record) forget(record);
}

async function convertSubmodules(checkout: Checkout, dir: string, old: Git): Promise<void> {
  const { mirror, task } = checkout;
  for (const path of submodulesIn(await readIndex(old)).keys()) {
    if (!statIn(dir, `${path}/.git`)?.isFile()) continue;
    const inner = old.at(join(dir, path));
    const [gitDir = '', head = ''] = splitLines(await inner.run(['rev-parse', '--absolute-git-dir', 'HEAD']));
    await convertSubmodules(checkout, inner.dir, inner);
    const branches = [...(await inner.refs('refs/heads')).values()].map(({ commit }) => commit);
    const input = joinLines([...(await objectsOf(inner, head)), ...branches]);
    await mirror.git.run([...FETCH, '--no-tags', '--update-shallow', '--stdin', gitDir], { input });
    for (const commit of [head, ...branches]) await rescue(mirror, task, commit);
    replaceGitDir(checkout, inner.dir, gitDir, submoduleSource(mirror), head);
  }
}

/** HEAD, the other side of an unfinished merge, and the files that are only staged. */
async function objectsOf(old: Git, head: string): Promise<string[]> {
  const merging = (await old.attempt(['rev-parse', '--verify', '--quiet', 'MERGE_HEAD'])).stdout;
  const staged = await old.run(['diff-index', '--cached', '--raw', '--no-abbrev', '--diff-filter=AMT', head, '--']);
  const unmerged = await old.run(['ls-files', '--unmerged']);
  const blobs = [...staged.matchAll(/^:\d+ 1[02]\d+ \w+ (\w+)/gm), ...unmerged.matchAll(/^1[02]\d+ (\w+)/gm)];
  return [head, ...splitLines(merging), ...blobs.map(([, id = '']) => id)];
}

function replaceGitDir(checkout: Checkout, dir: string, oldGitDir: string, source: Source, head: string): void {
  const draft = mkdtempSync(join(dirname(checkout.dir), '.upgrade-'));
  createGitDir(draft, source, head);
  for (const name of listFolder(oldGitDir).filter((each) => STATE_FILES.test(each))) {
    cpSync(join(oldGitDir, name), join(draft, '.git', name), { recursive: true, preserveTimestamps: true });
  }
  rmSync(join(dir, '.git'), { recursive: true, force: true });
  renameSync(join(draft, '.git'), join(dir, '.git'));
  rmSync(draft, { recursive: true });
  resetGitDir(dir, source);
}

/** Found from the clone's side, since the clone may have been moved. */
function recordOf({ mirror }: Checkout, dir: string): string | undefined {
  const records = join(mirror.clone.commonDir, 'worktrees');
  return listFolder(records)
    .map((name) => join(records, name))
    .find((record) => {
      const link = readLossyText(join(record, 'gitdir'))?.trim();
      return link && isSameFolder(dirname(resolve(record, link)), dir);
    });
}

/** The link back goes first, so that half a record is never taken for a whole one. */
function forget(record: string): void {
  rmSync(join(record, 'gitdir'));
  rmSync(record, { recursive: true, force: true });
}
