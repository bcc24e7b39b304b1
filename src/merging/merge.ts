// Carries out a plan that a person has seen.
import { join } from 'node:path';
import type { InstanceContext } from '../instances/context.ts';
import { holderOf, tryClaim } from '../locks/claims.ts';
import { messageOf, Refusal } from '../text/errors.ts';
import type { Candidate, MergePlan, MergeResult, Trial } from '../workflow/merge-plan.ts';
import { candidatesAmong, whyNotReady } from '../workflow/readiness.ts';
import type { Situation } from '../workflow/step.ts';
import { isMerged } from '../workflow/updates.ts';
import { treeOf } from '../workspace/combine.ts';
import { type Base, fetchBase } from './foundation.ts';
import { accept, mergeOne } from './merge-one.ts';
import { awaitsAccept, type MergeState } from './plan.ts';
import { noteRefusal } from './refusals.ts';
import { trialOf } from './trials.ts';

type Planned = MergePlan['steps'][number];

/** While a merge is under way, no run moves the branches that it has pinned. */
export function isMerging(stateDir: string): boolean {
  return holderOf(lockOf(stateDir)) !== undefined;
}

export async function merge(
  context: InstanceContext,
  plan: MergePlan,
  readState: () => Promise<MergeState>,
): Promise<MergeResult> {
  const held = await tryClaim(lockOf(context.stateDir));
  if (!held) throw new Refusal(`A merge is under way in ${context.name} already.`);
  try {
    return await mergeSteps(context, plan, await readState());
  } finally {
    context.branchChecks.expire();
    await held.release();
  }
}

async function mergeSteps(context: InstanceContext, plan: MergePlan, mergeState: MergeState): Promise<MergeResult> {
  const result: MergeResult = { instance: context.name, merged: [], queued: [], failed: [] };
  const named = ({ id, ref, title }: Planned) => ({ id, ref, title });
  const fail = (step: Planned, reason: string): void => {
    result.failed.push({ ...named(step), reason: context.hide(reason) });
    context.log('warn', `not merged: ${reason}`, { task: step.id });
  };
  const pinned = new Map<string, { step: Planned; situation: Situation }>();
  for (const step of plan.steps) {
    const situation = mergeState.situations.find(({ task }) => task.id === step.id);
    const objection = situation
      ? whyNotAsShown(situation, step, plan.base, mergeState.base)
      : 'it is no longer in review';
    if (situation && isMerged(situation)) {
      if (awaitsAccept(mergeState, situation)) await accept(context, situation, plan.base);
      result.merged.push(named(step));
    } else if (objection) fail(step, objection);
    else if (situation) pinned.set(step.id, { step, situation });
  }

  const mirror = await context.workspace.mirror();
  let remaining = candidatesAmong(
    [...pinned.values()].map(({ situation }) => situation),
    plan.base,
  );
  let { base } = mergeState;
  let order: Trial['order'] = [];
  while (remaining.length > 0) {
    if (order.length === 0) {
      const trial = await trialOf(context, base, remaining);
      for (const step of plan.steps) {
        const fault = trial.faults.find(({ id }) => id === step.id);
        if (fault) fail(step, fault.reason);
      }
      order = [...trial.order];
      remaining = remaining.filter(({ id }) => order.some((step) => step.id === id));
    }
    const next = order.shift();
    const candidate = remaining.find(({ id }) => id === next?.id);
    const entry = next && pinned.get(next.id);
    if (!next || !candidate || !entry) break;
    remaining = remaining.filter((one) => one !== candidate);
    const [parent] = candidate.parents;
    // Only a merge queue leaves a parent unmerged with no new trial.
    if (parent) {
      fail(entry.step, `it builds on ${parent.ref}, which the merge queue has yet to merge; run this again after that`);
      continue;
    }

    const outcome = await mergeOne(context, {
      situation: entry.situation,
      candidate,
      base,
      method: plan.method,
      isAccepted: mergeState.accepted.has(next.id),
    }).catch((error: unknown) => ({ refused: messageOf(error) }));
    if (typeof outcome === 'object') {
      fail(entry.step, outcome.refused);
      // What a board refuses is about the user's clone, and not about this task.
      if (context.tracker.pulls) noteRefusal(context.stateDir, entry.situation, context.hide(outcome.refused));
    } else result[outcome].push(named(entry.step));
    // The queue merges in the order of the trial, so that still holds.
    if (outcome === 'queued') continue;
    if (outcome === 'merged') remaining = withoutParent(remaining, next.id);
    base = await fetchBase(context);
    // After a refusal, or a push by someone else, the rest is a combination that nobody has tested.
    if ((await treeOf(mirror, base.commit)) !== next.tree) order = [];
  }
  return result;
}

function whyNotAsShown(situation: Situation, { commit }: Planned, shownBase: string, base: Base): string | undefined {
  if (base.branch !== shownBase) return `the base branch is ${base.branch} now`;
  const objection = whyNotReady(situation, base.branch);
  return (
    objection ?? (situation.branchCheck?.head === commit ? undefined : 'its branch has moved since the plan was shown')
  );
}

function withoutParent(candidates: Candidate[], merged: string): Candidate[] {
  return candidates.map((one) => ({ ...one, parents: one.parents.filter(({ id }) => id !== merged) }));
}

function lockOf(stateDir: string): string {
  return join(stateDir, 'locks/merge');
}
