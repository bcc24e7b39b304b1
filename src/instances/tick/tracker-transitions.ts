// What a tick does that needs no agent.

import { move } from '../../runs/pending-writes.ts';
import { isoTime } from '../../text/time.ts';
import { VERIFYING_HOLD } from '../../workflow/result-text.ts';
import type { InstanceContext } from '../context.ts';
import { createFollowUps } from '../follow-ups.ts';
import type { TaskPlan } from './plan-tasks.ts';

/** Carries out a step that only writes to the tracker. True if it did. */
export async function applyTransition(context: InstanceContext, { task, step, history }: TaskPlan): Promise<boolean> {
  if (!history) return false;
  if (step.type === 'record') return (await move(context, task, history.round, step.move)) === 'recorded';
  if (step.type === 'follow-ups') return (await createFollowUps(context, { task, history }, step.numbers)).length > 0;

  const { lease, owner, pull } = history;
  if (owner !== context.rules.worker.name) return false;
  if (task.state === 'verifying' && lease && Date.parse(lease.expiresAt) - Date.now() < VERIFYING_HOLD / 2) {
    await context.tracker.renew(task.id, isoTime(Date.now() + VERIFYING_HOLD));
  }
  if (task.state === 'review' && pull?.checks === 'passing') context.localStates.checksPassed(task.id);
  return false;
}
