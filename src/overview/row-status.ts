// Where a task stands in the morning: its group in the digest, and the facts that tell its work apart.
import type { Fault, TrialStatus } from '../workflow/merge-plan.ts';
import { hasCommits, whyNotReady } from '../workflow/readiness.ts';
import { isCombinedBranch, isStacked } from '../workflow/stack.ts';
import type { Rules, Situation, Step } from '../workflow/step.ts';
import { kindOf, type TaskState } from '../workflow/task.ts';
import { delivers } from '../workflow/task-kinds.ts';
import { isMerged, whyStopped } from '../workflow/updates.ts';
import type { DeliveryRow, Group, TaskRow } from './rows.ts';

export type RowStatus = Pick<TaskRow, 'group' | 'cause' | 'delivery' | 'reason'>;

/** For a task of which only the state is known. */
export const GROUP_OF_STATE: Record<TaskState, Group> = {
  question: 'needs-you',
  stuck: 'needs-you',
  review: 'waiting',
  running: 'under-way',
  verifying: 'under-way',
  paused: 'waiting',
  blocked: 'waiting',
  todo: 'waiting',
};

export function rowStatusOf(
  situation: Situation,
  step: Step,
  { base, candidates, trial, faults }: TrialStatus,
  rules: Rules,
): RowStatus {
  const { task, history, localState, branchCheck } = situation;
  const delivery = deliveryOf(situation);
  const cause = task.state === 'stuck' || task.state === 'paused' ? localState.causeLines?.[0] : undefined;
  const status = (group: Group, reason = step.reason): RowStatus => ({ group, reason, cause, delivery });
  if (task.state === 'paused' && whyStopped(situation)) return status('needs-you');
  if (task.state !== 'review') return status(GROUP_OF_STATE[task.state]);

  const { pull } = history;
  if (pull?.state === 'merged' && isCombinedBranch(pull.base))
    return status('needs-you', `merged into ${pull.base}, which nothing merges; open a pull request from that branch`);

  const isIdle = step.type === 'wait' && !step.until;
  if (isMerged(situation) || delivers(kindOf(task), 'sync')) return status(isIdle ? 'done' : 'waiting');
  if (!hasCommits(situation)) return status(isIdle ? 'needs-you' : 'waiting');
  const obstacle = whyNotReady(situation, base);
  if (obstacle && (!isIdle || (!branchCheck && !whyStopped(situation)))) return status('waiting');
  if (obstacle) return status('needs-you', step.reason === history.latest?.summary ? obstacle : step.reason);

  const fault = faults.find(({ id }) => id === task.id);
  if (fault) return { ...status(groupOf(fault, rules), fault.reason), cause: fault.causeLines?.[0] };
  const order = (trial?.order ?? candidates).findIndex(({ id }) => id === task.id) + 1;
  return { ...status('ready'), delivery: { ...delivery, order, tried: trial !== undefined } };
}

/** A conflict with other work is the agent's to resolve, once that is merged. */
function groupOf({ kind }: Fault, { fixConflicts }: Rules): Group {
  return kind === 'tests' || kind === 'refused' || (kind === 'conflict' && !fixConflicts) ? 'needs-you' : 'waiting';
}

function deliveryOf(situation: Situation): DeliveryRow | undefined {
  const {
    history: { delivery, pull, stack },
    branchCheck,
  } = situation;
  if (!hasCommits(situation) || !(delivery ?? pull)) return undefined;
  const merged = isMerged(situation) || undefined;
  const parents = branchCheck?.parents.map(({ ref }) => ref) ?? (isStacked(stack) ? stack.parents : []);
  return {
    headline: delivery?.headline,
    tests: delivery?.tests,
    size: branchCheck?.size,
    checks: pull?.checks,
    review: pull?.review ?? delivery?.verdict,
    conflicts: branchCheck?.conflicts,
    buildsOn: parents.length > 0 && !merged ? parents : undefined,
    merged,
  };
}
