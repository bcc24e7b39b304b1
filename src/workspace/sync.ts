import { Refusal } from '../workflow/errors.ts';
import type { Bench } from './bench.ts';
import { MERGE, REBASE } from './branch.ts';
import { type PushResult, pushCommit } from './remote.ts';
import { local, type Repository } from './repository.ts';
import { updateSubmodules } from './submodules.ts';

export type Strategy = 'merge' | 'rebase';
export type Synced = { conflicts: string[] } | { from: string; commit: string; dir: string };

/** Brings the base into a branch's remote head. It works on a detached HEAD, so no local branch moves. */
export async function syncWithBase(bench: Bench, branch: string, base: string, strategy: Strategy): Promise<Synced> {
  const { git, repo } = bench;
  const refs = await repo.refs(repo.published(branch), repo.published(base));
  const from = refs.get(repo.published(branch))?.commit;
  if (!from) throw new Refusal(`The branch ${branch} no longer exists, so it cannot be synced.`);
  const onto = await repo.startOf(base, refs);
  await bench.checkout('--detach', from);

  const args = strategy === 'merge' ? [...MERGE, '-m', `Merge ${base} into ${branch}`, onto] : [...REBASE, onto];
  const finished = await git.attempt(args, await bench.signed());
  if (finished.ok) {
    await updateSubmodules(git);
    return { from, commit: await git.line(['rev-parse', 'HEAD']), dir: git.dir };
  }
  const conflicts = (await bench.status()).edits.filter(({ conflicted }) => conflicted).map(({ path }) => path);
  if (bench.unfinished()) await git.run([strategy, '--abort']);
  if (conflicts.length === 0) throw new Refusal(git.failure(args, finished).message);
  return { conflicts };
}

export async function deliverSynced(
  repo: Repository,
  branch: string,
  from: string,
  commit: string,
  strategy: Strategy,
): Promise<PushResult> {
  if (repo.remote) return pushCommit(repo, branch, commit, strategy === 'rebase' ? from : undefined);
  const ref = (await repo.refs(local(branch))).get(local(branch));
  if (ref?.commit === commit) return { pushed: true };
  if (ref?.checkedOutIn) return { pushed: false, refusal: `${branch} is checked out in ${ref.checkedOutIn}.` };
  if (ref?.commit !== from) return { pushed: false, refusal: `${branch} has moved since the sync began.` };
  await repo.git.run(['update-ref', local(branch), commit, from]);
  return { pushed: true };
}
