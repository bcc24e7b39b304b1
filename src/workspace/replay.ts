// A rebase in the mirror, with no checkout.
import { makeCommit, mergeTrees } from './combine.ts';
import { commitTree, readCommits } from './commits.ts';
import type { Mirror } from './mirror.ts';
import { identityOf } from './sign.ts';

/** Makes the commits of `head` that neither `onto` nor `builtOn` has again on top of `onto`. Nothing if one conflicts. */
export async function replayOnto(
  mirror: Mirror,
  head: string,
  onto: string,
  builtOn: string[],
): Promise<string | undefined> {
  const { git, template } = mirror;
  let tip = onto;
  for (const commit of await readCommits(git, ['--no-merges', '--ignore-missing', head, '--not', onto, ...builtOn])) {
    // With the commit's own parent as the merge base, the merge applies only what that commit changed.
    const standIn = await makeCommit(mirror, `${tip}^{tree}`, commit.parents, 'Stands for the base');
    const merged = await mergeTrees(mirror, standIn, commit.id);
    if ('conflicts' in merged) return undefined;
    const env = { ...commit.env, ...identityOf(git, template, 'COMMITTER'), GIT_COMMITTER_DATE: undefined };
    tip = await git.line(commitTree({ ...commit, tree: merged.tree, parents: [tip] }), { env, input: commit.message });
  }
  return tip;
}
