// Whether work in review may be merged, and if not, who has to act.
import { conflictText } from './branch-check.ts';
import { feedbackOf } from './feedback.ts';
import { type Candidate, parentsFirst } from './merge-plan.ts';
import { isStackBranch, isStacked } from './stack.ts';
import { inQueueOrder, type Situation } from './step.ts';
import { kindOf } from './task.ts';
import { delivers } from './task-kinds.ts';
import { isMerged, whyStopped } from './updates.ts';

/** Why it is left out of a merge into `base`, whatever a trial would say. */
export function whyNotReady(situation: Situation, base: string): string | undefined {
  const { task, history, localState, branchCheck } = situation;
  const { pull, delivery } = history;
  if (task.state !== 'review') return `it is ${task.state}, not in review`;
  if (!hasCommits(situation)) return 'it has no commits to merge';
  if (isMerged(situation)) return 'it is merged already';
  const stopped = whyStopped(situation);
  if (stopped) return stopped;
  if (pull?.lostBase) return `PR #${pull.number} was closed when ${pull.base} was deleted`;
  if (!branchCheck) return 'its branch has not been checked yet';
  const { problem, conflicts, target } = branchCheck;
  if (problem) return problem;
  if (target !== base && !(isStacked(history.stack) && isStackBranch(target)))
    return `it aims at ${target}, not at ${base}`;
  if (conflicts) return conflictText(target, conflicts);
  if (pull?.review === 'changes-requested') return 'changes are requested';
  if (pull?.checks === 'failing') return 'its checks fail';
  if (feedbackOf(history, false).length > 0) return 'it has feedback that is not answered yet';
  if (delivery?.tests === 'base-fails' || localState.baseFails) return 'not verified: the tests failed on its base too';
  if (delivery?.verdict !== 'unverified') return undefined;
  const { cause, summary } = history.latest ?? {};
  return cause === 'waved-through' || cause === 'unverified' ? summary : 'not verified: the reviewer gave no verdict';
}

export function hasCommits({ task, history }: Pick<Situation, 'task' | 'history'>): boolean {
  return delivers(kindOf(task), 'commits') && (history.pull ?? history.branch) !== undefined;
}

/** Those that are ready, in the order in which a trial merges them. */
export function candidatesAmong(situations: Situation[], base: string): Candidate[] {
  const ready = situations.filter((situation) => !whyNotReady(situation, base));
  return parentsFirst(
    ready
      .sort((a, b) => inQueueOrder(a.task, b.task))
      .flatMap(({ task: { id, ref }, history: { delivery }, branchCheck }) => {
        if (!branchCheck) return [];
        const { head, builtOn, parents } = branchCheck;
        return { id, ref, head, builtOn, parents, isTested: delivery?.tests === 'passed' && delivery.commit === head };
      }),
  );
}
