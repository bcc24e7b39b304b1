// What a tick does that needs no agent.

import { isMerging } from '../../merging/merge.ts';
import { createFollowUps } from '../../operator/follow-ups.ts';
import type { TaskPlan } from '../../queue/plan-tasks.ts';
import { releaseLostRun } from '../../runs/lost-runs.ts';
import { move } from '../../runs/pending-writes.ts';
import { isoTime } from '../../text/time.ts';
import { VERIFYING_HOLD } from '../../workflow/result-text.ts';
import type { InstanceContext } from '../context.ts';

/** Carries out a step that only writes to the tracker. True if it did. */
export async function applyTransition(context: InstanceContext, { task, step, situation }: TaskPlan): Promise<boolean> {
  if (!situation) return false;
  const { history, branchCheck } = situation;
  const { lease, owner, pull } = history;
  if (step.type === 'record') {
    const base = step.move.stack?.branch;
    if (base && pull && pull.base !== base) {
      // A merge retargets what it merges, and may have done so since this pass looked.
      if (isMerging(context.stateDir) || (await context.tracker.pull(pull.number))?.state !== 'open') return false;
      await context.tracker.pulls?.retarget(task.id, pull.number, base);
    }
    return (await move(context, task, history.round, step.move)) === 'recorded';
  }
  if (step.type === 'follow-ups') return (await createFollowUps(context, { task, history }, step.numbers)).length > 0;

  if (owner !== context.rules.worker.name) return false;
  if (await releaseLostRun(context, situation)) return true;
  if (task.state === 'verifying' && lease && Date.parse(lease.expiresAt) - Date.now() < VERIFYING_HOLD / 2) {
    await context.tracker.renew(task.id, isoTime(Date.now() + VERIFYING_HOLD));
  }
  // Attempts at a conflict stay counted, whatever the checks say.
  if (pull?.checks === 'passing' && branchCheck && !branchCheck.conflicts) context.localStates.checksPassed(task.id);
  return false;
}
