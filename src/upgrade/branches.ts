// In format 1 a task's commits were on a local branch of the user's clone.
import type { Run } from '../workflow/run.ts';
import { local } from '../workspace/git.ts';
import { type Mirror, pushedRef, workRef } from '../workspace/mirror.ts';
import { provide } from '../workspace/provide.ts';

export async function importBranch(mirror: Mirror, branch: string): Promise<void> {
  const { clone } = mirror;
  // The first took the commits while the user had the second checked out.
  const names = [local(`ccloop/${branch}`), local(branch)];
  const refs = await clone.git.refs(...names);
  const tip = names.map((name) => refs.get(name)?.commit).find(Boolean);
  // After a crash, the clone's branch may already have been taken back.
  if (!tip || (await mirror.git.commitOf(workRef(branch)))) return;

  // The reflog tells commits that were never pushed from those that were pushed and have since been rewritten.
  const pushed = (await clone.git.attempt(['merge-base', '--fork-point', clone.published(branch), tip])).stdout.trim();
  await mirror.fetchFromClone(['--no-tags'], [tip]);
  await provide(mirror, tip);
  if (pushed) await mirror.set(pushedRef(branch), pushed);
  await mirror.set(workRef(branch), tip);
}

/** The commits that a run's record names. */
export async function importCommits(mirror: Mirror, { role, place, evidence, reviewed }: Run): Promise<void> {
  const commits = role === 'reviewer' ? [] : [place?.commit, evidence.commit, reviewed];
  for (const commit of commits.filter((each) => each !== undefined)) {
    // A clone that was made afresh lacks them.
    if ((await mirror.clone.git.attempt(['cat-file', '-e', commit])).ok)
      await mirror.fetchFromClone(['--no-tags'], [commit]);
  }
}

/** On a board the clone's branch is now the delivery, so it must not have commits that were never scanned. */
export async function takeBackUnscanned(mirror: Mirror, { role, phase, branch, place, terms }: Run): Promise<void> {
  const { clone } = mirror;
  const isUnscanned = role === 'author' && ['running', 'gathering', 'withdrawing'].includes(phase);
  if (clone.remote || !isUnscanned || !branch || !place) return;
  const ref = (await clone.git.refs(local(branch))).get(local(branch));
  if (!ref || ref.checkedOutIn) return;
  await clone.git.run(['update-ref', local(branch), place.commit]);
  await mirror.set(pushedRef(branch), place.commit);
  await mirror.update(terms.base);
}
