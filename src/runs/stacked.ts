// What a run does differently when its task builds on others.
import { isCombinedBranch, isStackBranch, type Stack } from '../workflow/stack.ts';
import { stillRestsOn } from '../workspace/combine.ts';
import { type PushResult, pushCommit } from '../workspace/push.ts';
import type { ActiveRun } from './active-run.ts';

/** The run's stack, with the commit of the base that `commit` now rests on. */
export async function stackAt({ context, run }: ActiveRun, commit: string): Promise<Stack | undefined> {
  const { stack, terms } = run;
  if (!stack) return undefined;
  const mirror = await context.workspace.mirror();
  const tip = await mirror.startOf(terms.base);
  const last = stack.commits.at(-1);
  if (last && (await stillRestsOn(mirror, commit, tip, last))) return stack;
  return { ...stack, commits: [...stack.commits, await context.workspace.forkPoint(terms.base, commit)] };
}

/** The branch that a pull request can aim at. A parent's may have been merged and deleted during the run. */
export async function publishBase({ context, run }: ActiveRun): Promise<{ base: string } & PushResult> {
  const { base, root = base } = run.terms;
  if (!context.tracker.pulls || !isStackBranch(base)) return { base, pushed: true };
  const mirror = await context.workspace.mirror();
  if (isCombinedBranch(base)) return { base, ...(await pushCommit(mirror, base, await mirror.startOf(base))) };
  const { clone } = mirror;
  await clone.fetch();
  return { base: (await clone.git.commitOf(clone.published(base))) ? base : root, pushed: true };
}
