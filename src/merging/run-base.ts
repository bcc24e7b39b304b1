// What a run that is about to start builds on.
import type { InstanceContext } from '../instances/context.ts';
import type { Run } from '../workflow/run.ts';
import { isStackBranch, isStacked, type Stack } from '../workflow/stack.ts';
import type { RunStep, Situation } from '../workflow/step.ts';
import { kindOf } from '../workflow/task.ts';
import { delivers } from '../workflow/task-kinds.ts';
import { targetOf } from './check-branch.ts';
import { baseBranchOf, type Foundation, foundationOf, lay } from './foundation.ts';

export interface RunBase extends Pick<Run, 'stack' | 'update'> {
  base: string;
  root: string;
}

/** New work and updates take the parents as they now are. All other runs stay on the branch that the work has. */
export async function runBaseFor(
  context: InstanceContext,
  plan: Situation & { step: RunStep },
): Promise<RunBase | { problem: string }> {
  const { task, history, step } = plan;
  const root = await baseBranchOf(context);
  if (step.role === 'maintenance') return { root, base: root };
  if (task.state !== 'todo' && step.trigger !== 'update') return { root, ...keptBase(plan, root) };

  const parents = await context.tracker.parents(task);
  if (task.state === 'todo' && parents.length === 0 && !history.stack) return { root, base: root };
  const mirror = await context.workspace.mirror();
  await mirror.update(root);
  const base = { branch: root, commit: await mirror.startOf(root) };
  const found = await (task.state === 'todo'
    ? foundationOf(mirror, task.id, parents, base)
    : targetOf(mirror, plan, base));
  if ('problem' in found) return found;
  await lay(mirror, found);
  const update = step.trigger === 'update' ? { targetKey: found.tips.join(), byGit: step.byGit ?? false } : undefined;
  const stack = delivers(kindOf(task), 'commits') ? stackOn(found, history.stack) : undefined;
  return { root, base: found.branch, stack, update };
}

function keptBase({ history: { stack, pull } }: Situation, root: string): Pick<RunBase, 'base' | 'stack'> {
  // A merged pull request's follow-up starts afresh.
  if (pull?.state === 'merged') return { base: root, stack: stack && { branch: root, commits: [], parents: [] } };
  if (isStacked(stack) && (!pull || isStackBranch(pull.base))) return { base: stack.branch, stack };
  return { base: pull?.base ?? root, stack };
}

function stackOn({ branch, parents }: Foundation, before: Stack | undefined): Stack | undefined {
  if (parents.length === 0 && !before) return undefined;
  return { branch, commits: before?.commits ?? [], parents: parents.map(({ ref }) => ref) };
}
