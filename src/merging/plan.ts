// What `ccloop merge` would do.
import type { InstanceContext } from '../instances/context.ts';
import { Refusal } from '../text/errors.ts';
import type { Candidate, MergePlan } from '../workflow/merge-plan.ts';
import { candidatesAmong, hasCommits, whyNotReady } from '../workflow/readiness.ts';
import type { Situation } from '../workflow/step.ts';
import type { MergeMethod } from '../workflow/task.ts';
import { isMerged } from '../workflow/updates.ts';
import type { Base } from './foundation.ts';
import { trialOf } from './trials.ts';

/** The tasks of an instance, with their branches checked this moment. */
export interface MergeState {
  base: Base;
  situations: Situation[];
  /** The ids of those that a board counts as done. */
  accepted: Set<string>;
}

export interface PlanRequest {
  /** All that are in review, if left out. */
  tasks?: string[];
  retest?: boolean;
}

export async function planMerge(
  context: InstanceContext,
  mergeState: MergeState,
  { tasks, retest }: PlanRequest,
): Promise<MergePlan> {
  const { base, situations } = mergeState;
  const mergedAlready: string[] = [];
  for (const id of new Set(tasks)) if (await isMergedAlready(context, mergeState, id)) mergedAlready.push(id);
  const ids =
    tasks &&
    withParents(
      tasks.filter((id) => !mergedAlready.includes(id)),
      situations,
    );
  const isOpen = (one: Situation): boolean => hasCommits(one) && (!isMerged(one) || awaitsAccept(mergeState, one));
  const chosen = situations.filter((one) => (ids ? ids.has(one.task.id) : one.task.state === 'review' && isOpen(one)));
  const candidates = candidatesAmong(chosen, base.branch);
  const { order, faults } =
    candidates.length > 0 ? await trialOf(context, base, candidates, { afresh: retest }) : { order: [], faults: [] };

  const merged = chosen.filter((one) => awaitsAccept(mergeState, one));
  const steps = [...merged, ...order.flatMap(({ id }) => chosen.filter(({ task }) => task.id === id))];
  const whyLeftOut = (one: Situation): string =>
    whyNotReady(one, base.branch) ?? faults.find(({ id }) => id === one.task.id)?.reason ?? '';
  return {
    instance: context.name,
    base: base.branch,
    method: steps.length > 0 ? await methodFor(context, base.branch) : (context.settings.MERGE_METHOD ?? 'merge'),
    testCommand: context.settings.TEST_COMMAND,
    steps: steps.map((one) => stepOf(one, candidates)),
    leftOut: chosen.filter((one) => !steps.includes(one)).map((one) => ({ ...nameOf(one), reason: whyLeftOut(one) })),
    mergedAlready: mergedAlready.length > 0 ? mergedAlready : undefined,
  };
}

/** A command that was interrupted names tasks that it has merged, and that have left the queue since. */
async function isMergedAlready(
  { tracker, name }: InstanceContext,
  mergeState: MergeState,
  id: string,
): Promise<boolean> {
  const situation = mergeState.situations.find(({ task }) => task.id === id);
  if (situation) return isMerged(situation) && !awaitsAccept(mergeState, situation);
  if (mergeState.accepted.has(id)) return true;
  const past = (await tracker.read(id)) === 'closed' ? await tracker.readClosed?.(id) : undefined;
  if (past && isMerged(past)) return true;
  const meant = mergeState.situations.find(({ history }) => String(history.pull?.number) === id)?.task;
  if (meant) throw new Refusal(`${id} is a pull request. Name its issue, which is ${meant.id}.`);
  throw new Refusal(`${name} has no task ${id} in review. See: ccloop status ${name}`);
}

/** On a board, work can be in the base while its task is still in review: after a merge by hand, or an interrupted one. */
export function awaitsAccept({ accepted }: MergeState, situation: Situation): boolean {
  return situation.branchCheck?.mergedAs !== undefined && !accepted.has(situation.task.id);
}

export function nameOf({ task: { id, ref, title } }: Situation): { id: string; ref: string; title: string } {
  return { id, ref, title };
}

function stepOf(situation: Situation, candidates: Candidate[]): MergePlan['steps'][number] {
  const {
    task,
    history: { pull },
    branchCheck,
  } = situation;
  const parents = candidates.find(({ id }) => id === task.id)?.parents.map(({ ref }) => ref) ?? [];
  const notes = [
    branchCheck?.mergedAs && 'merged already, so it is only accepted',
    parents.length > 0 && `builds on ${parents.join(', ')}`,
    pull?.checks === 'pending' && 'its checks are still running',
    pull?.checks === 'unreadable' && 'the token may not read its checks',
  ];
  return {
    ...nameOf(situation),
    commit: branchCheck?.head ?? '',
    pull: pull && { number: pull.number, url: pull.url },
    note: notes.filter(Boolean).join('; ') || undefined,
  };
}

function withParents(tasks: string[], situations: Situation[]): Set<string> {
  const ids = new Set(tasks);
  for (const id of ids) {
    for (const parent of situations.find(({ task }) => task.id === id)?.branchCheck?.parents ?? []) ids.add(parent.id);
  }
  return ids;
}

async function methodFor({ settings, tracker }: InstanceContext, base: string): Promise<MergeMethod> {
  const { MERGE_METHOD } = settings;
  const method = MERGE_METHOD ?? (tracker.pulls ? (await tracker.pulls.methods(base))[0] : 'merge');
  if (!method) throw new Refusal(`The repository allows no way of merging into ${base}. Set MERGE_METHOD to try one.`);
  return method;
}
