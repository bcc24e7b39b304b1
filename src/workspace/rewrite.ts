// What becomes of a run that rewrote commits which were already published.
import type { Checkout } from './checkout.ts';
import { makeCommit } from './combine.ts';
import { type Git, splitZ } from './git.ts';
import { pushedRef, workRef } from './mirror.ts';
import { signCommits } from './sign.ts';

export interface RewriteRequest {
  branch: string;
  commit: string;
  /** Whether a trusted person asked for a rewrite. */
  isAsked: boolean;
  /** The commits of the base and the parents, which are no part of the branch's own work. */
  foundations: string[];
  /** Where each of the task's runs began and ended. What lies between is the agent's. */
  ownRanges(): { from: string; to: string }[];
}

export interface Rewrite {
  commit: string;
  /** The published commit that a forced push may replace. */
  replaces?: string;
  /** Other people's commits that it lacks, one line each. */
  dropped?: string[];
}

/** A rewrite that nobody asked for is joined to the published commits, so that it needs no forced push. */
export async function settleRewrite(checkout: Checkout, request: RewriteRequest): Promise<Rewrite> {
  const { mirror, git } = checkout;
  const { branch, commit, isAsked } = request;
  const published = await mirror.git.commitOf(pushedRef(branch));
  if (!published || (await mirror.git.isAncestor(published, commit))) return { commit };
  const dropped = await droppedCommits(mirror.git, published, request);
  if (dropped.length > 0) return { commit, dropped };
  if (isAsked) return { commit, replaces: published };

  const joined = await makeCommit(mirror, `${commit}^{tree}`, [commit, published], 'Replace the earlier commits');
  const signed = await signCommits(mirror, joined);
  await git.run(['reset', '--quiet', '--soft', signed, '--']);
  await mirror.set(workRef(branch), signed);
  return { commit: signed };
}

/** A rebase keeps a commit's author, date and subject, even where it had to change the patch. */
async function droppedCommits(git: Git, published: string, request: RewriteRequest): Promise<string[]> {
  const list = async (...range: string[]): Promise<{ id: string; gist: string }[]> => {
    const format = ['-z', '--no-merges', '--no-show-signature', '--format=%H %an, %aI: %s', '--ignore-missing'];
    const lines = splitZ(await git.run(['log', ...format, ...range, '--']));
    return lines.map((line) => ({ id: line.slice(0, line.indexOf(' ')), gist: line.slice(line.indexOf(' ') + 1) }));
  };
  const { commit, foundations } = request;
  const gone = await list(published, '--not', commit, ...foundations);
  const kept = await list(commit, '--not', published);
  const own = new Set<string>();
  const carried = new Set<string>();
  for (const { from, to } of request.ownRanges()) {
    // An earlier rebase by the agent did not make another person's commit its own.
    for (const { id, gist } of await list(from, '--not', to, ...foundations)) if (!own.has(id)) carried.add(gist);
    for (const { id, gist } of await list(to, '--not', from, ...foundations)) if (!carried.has(gist)) own.add(id);
  }
  return gone
    .filter(({ id, gist }) => !own.has(id) && !kept.some((other) => other.gist === gist))
    .map(({ id, gist }) => `${id.slice(0, 12)} ${gist}`);
}
