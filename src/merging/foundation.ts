// The branch that a task's work starts from and aims at.
import type { InstanceContext } from '../instances/context.ts';
import { conflictText } from '../workflow/branch-check.ts';
import { combinedBranch, isCombinedBranch, type Parent } from '../workflow/stack.ts';
import { mergedAs } from '../workspace/base-branch.ts';
import { makeCommit, mergeTrees } from '../workspace/combine.ts';
import { local } from '../workspace/git.ts';
import { type Mirror, parentRef } from '../workspace/mirror.ts';
import { signCommits } from '../workspace/sign.ts';

export interface Base {
  branch: string;
  commit: string;
}

export interface Foundation extends Base {
  /** The commits that `commit` merges, or itself. */
  tips: string[];
  /** Those that are not merged yet. */
  parents: Parent[];
}

interface Part {
  parent: Parent;
  commit: string;
  /** Only for work that is not merged. */
  branch?: string;
}

export async function baseBranchOf({ settings, workspace }: InstanceContext): Promise<string> {
  return settings.BASE_BRANCH ?? workspace.defaultBranch();
}

/** Fetches, with these branches too, and gives the repository's base branch as it now is. */
export async function fetchBase(context: InstanceContext, others: (string | undefined)[] = []): Promise<Base> {
  const mirror = await context.workspace.mirror();
  await context.workspace.fetch(...others);
  const branch = await baseBranchOf(context);
  await mirror.update(branch);
  return { branch, commit: await mirror.startOf(branch) };
}

export function onBase(base: Base): Foundation {
  return { ...base, tips: [base.commit], parents: [] };
}

/** The base once all parents are merged; the one parent that has the work of all; or else their merge. */
export async function foundationOf(
  mirror: Mirror,
  task: string,
  parents: Parent[],
  base: Base,
): Promise<Foundation | { problem: string }> {
  const parts: Part[] = [];
  for (const parent of parents) {
    const part = await partOf(mirror, parent, base);
    if (typeof part === 'string') return { problem: part };
    if (part) parts.push(part);
  }
  const open = parts.filter(({ branch }) => branch).map(({ parent }) => parent);
  if (open.length === 0) return onBase(base);

  const needed = (await mirror.git.line(['merge-base', '--independent', ...parts.map(({ commit }) => commit)])).split(
    '\n',
  );
  // A parent that was merged into another's branch can be that branch's tip.
  const partAt = (commit: string) =>
    parts.find((part) => part.commit === commit && part.branch) ?? parts.find((part) => part.commit === commit);
  const tips = parts.filter((part) => needed.includes(part.commit) && part === partAt(part.commit));
  const [first, ...others] = tips;
  if (!first) return onBase(base);
  if (first.branch && others.length === 0)
    return { branch: first.branch, commit: first.commit, tips: [first.commit], parents: open };

  let { commit } = first;
  for (const [at, next] of others.entries()) {
    const merged = await mergeTrees(mirror, commit, next.commit);
    const before = tips.slice(0, at + 1).map(({ parent }) => parent.ref);
    if ('conflicts' in merged)
      return { problem: `its parent ${next.parent.ref} ${conflictText(before.join(' and '), merged.conflicts)}` };
    commit = await makeCommit(mirror, merged.tree, [commit, next.commit], 'Trial');
  }
  return { branch: combinedBranch(task), commit, tips: tips.map((part) => part.commit), parents: open };
}

/** Makes the mirror ready for a run on it. A combined branch only ever moves forward. */
export async function lay(mirror: Mirror, { branch, commit, tips, parents }: Foundation): Promise<void> {
  if (parents.length === 0) return;
  if (!isCombinedBranch(branch)) return mirror.set(parentRef(branch), commit);
  const { git, clone } = mirror;
  const [own, published] = [await git.commitOf(local(branch)), await clone.git.commitOf(clone.published(branch))];
  if (published) await mirror.fetchFromClone(['--no-tags'], [published]);
  const all = [own, published, ...tips].filter((one) => one !== undefined);
  const heads = (await git.line(['merge-base', '--independent', ...all])).split('\n');
  if (own && heads.join() === own) return;
  const message = `Merge the work of ${parents.map(({ ref }) => ref).join(', ')}`;
  await mirror.set(
    local(branch),
    await signCommits(mirror, await makeCommit(mirror, `${commit}^{tree}`, heads, message)),
  );
}

/** A string says why nothing can be built on it. */
async function partOf(mirror: Mirror, parent: Parent, base: Base): Promise<Part | string | undefined> {
  const { work } = parent;
  if (!work || work.state === 'dropped') return undefined;
  const { branch, mergeCommit } = work;
  if (work.state === 'merged')
    return { parent, commit: mergeCommit && (await mirror.has(mergeCommit)) ? mergeCommit : base.commit };
  const commit = await mirror.git.commitOf(local(branch));
  if (mirror.clone.remote)
    return commit ? { parent, commit, branch } : `the branch of its parent ${parent.ref} is gone`;
  // On a board, people delete a branch once they have merged it.
  const merged = commit ? await mergedAs(mirror, commit, base.commit) : base.commit;
  return merged ? { parent, commit: merged } : commit && { parent, commit, branch };
}
