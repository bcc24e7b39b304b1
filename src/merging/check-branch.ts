// Asks git how one delivered branch stands.
import type { BranchCheck } from '../workflow/branch-check.ts';
import { isStackBranch, isStacked } from '../workflow/stack.ts';
import type { Situation } from '../workflow/step.ts';
import { mergedAs } from '../workspace/base-branch.ts';
import { diffSize, isReplaced, mergeOnto, stillRestsOn } from '../workspace/combine.ts';
import { local } from '../workspace/git.ts';
import type { Mirror } from '../workspace/mirror.ts';
import { type Base, type Foundation, foundationOf, onBase } from './foundation.ts';

type Target = Foundation & {
  /** Whether a person aimed it there, so that its parents' commits are meant to go along. */
  isChosen?: boolean;
};

/** The branch that delivered work should aim at. */
export async function targetOf(
  mirror: Mirror,
  situation: Situation,
  base: Base,
): Promise<Target | { problem: string }> {
  const { task, history, parents = [] } = situation;
  const { stack, pull } = history;
  const chosen = async (branch: string): Promise<Target> => ({
    ...onBase(branch === base.branch ? base : { branch, commit: await mirror.startOf(branch) }),
    isChosen: isStacked(stack),
  });
  if (!isStacked(stack)) return chosen(pull?.base ?? base.branch);
  const isAimedAway = pull !== undefined && !isStackBranch(pull.base);
  if (!parents.some(({ work }) => work)) {
    return isAimedAway
      ? chosen(pull.base)
      : { problem: `held: it builds on ${stack.branch}, which is no longer the work of a dependency; reopen it` };
  }
  const found = await foundationOf(mirror, task.id, parents, base);
  return isAimedAway && ('problem' in found || found.branch !== pull.base) ? chosen(pull.base) : found;
}

export async function checkBranch(mirror: Mirror, situation: Situation, base: Base): Promise<BranchCheck> {
  const { stack, pull, branch = '' } = situation.history;
  const name = pull?.branch ?? branch;
  const head = await mirror.git.commitOf(local(name));
  const unchecked = { head: head ?? '', target: stack?.branch ?? base.branch, targetKey: '', parents: [] };
  if (!head) return { ...unchecked, problem: `its branch ${name} is gone` };
  const merged = pull ? undefined : await mergedAs(mirror, head, base.commit);
  if (merged) return { ...unchecked, target: base.branch, mergedAs: merged };
  const found = await targetOf(mirror, situation, base);
  if ('problem' in found) return { ...unchecked, ...found };

  const builtOn = found.isChosen ? undefined : stack?.commits.at(-1);
  const parents = found.parents.map(({ id, ref }) => ({ id, ref }));
  const result = await mergeOnto(mirror, head, found.commit, builtOn);
  const size = await ('tree' in result
    ? diffSize(mirror, found.commit, result.tree)
    : diffSize(mirror, `${result.via}...${head}`));
  const checked = { head, target: found.branch, targetKey: found.tips.join(), builtOn, parents, size };
  // A parent that is at work will move again.
  if (found.parents.some(({ work }) => work?.state === 'changing')) return { ...checked, target: unchecked.target };
  const conflicts = 'conflicts' in result ? result.conflicts : undefined;
  return { ...checked, conflicts, isBehind: await isBehind(mirror, head, found, { builtOn, was: unchecked.target }) };
}

/** A branch that merges cleanly into the base is left alone, unless its diff would show a squashed parent's work. */
async function isBehind(
  mirror: Mirror,
  head: string,
  target: Foundation,
  { builtOn, was }: { builtOn?: string; was: string },
): Promise<boolean> {
  const { branch, commit, tips, parents } = target;
  if (parents.length === 0) {
    if (!builtOn || !(await isReplaced(mirror, head, commit, builtOn))) return false;
    return was !== branch || stillRestsOn(mirror, head, commit, builtOn);
  }
  const lacks = (await mirror.git.line(['rev-list', '-1', ...tips, '--not', head, '--'])) !== '';
  return lacks || (tips.length > 1 && branch !== was);
}
