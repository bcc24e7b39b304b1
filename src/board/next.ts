import { HOUR } from '../text/time.ts';
import { USER } from '../workflow/reviewers.ts';
import { PRIORITIES } from '../workflow/task.ts';
import type { Agent } from './agents.ts';
import { executorProblem, reviewerProblem } from './eligibility.ts';
import { hasExpired } from './state.ts';
import { type BoardTask, type Reading, unmetDependencies } from './tasks.ts';

/** A review that has waited this long goes before the others, whatever their priority. */
const OVERDUE_MS = 2 * HOUR;

/** In the order in which an agent should take them. */
export const STEPS = ['recover', 'resume', 'review', 'claim'] as const;

export interface NextStep {
  step: (typeof STEPS)[number];
  task: BoardTask;
  reason: string;
  /** What to type after `ccloop board`, less the task and who is asking. */
  action: 'claim' | 'renew' | 'resume' | 'submit' | 'review' | 'approve' | 'activate';
}

/** Everything that this agent could do now with any of these models, the first thing first. */
export function nextStepsFor(readings: Reading[], agent: Agent, models: string[], now: number): NextStep[] {
  const byId = new Map(readings.map((reading) => [reading.id, reading]));
  const isReady = (task: BoardTask) => unmetDependencies(task, (id) => byId.get(id)).length === 0;
  const rank = ({ step, task }: NextStep) => {
    const canWait = Number(unreviewedFor(task, now) < OVERDUE_MS);
    return `${STEPS.indexOf(step)}${canWait}${PRIORITIES.indexOf(task.state.priority ?? task.contract.priority)}${task.createdAt}`;
  };
  return readings
    .flatMap(({ task }) => (task && nextStepOn(task, agent, models, now)) ?? [])
    .filter(({ step, task }) => step !== 'claim' || isReady(task))
    .sort((a, b) => rank(a).localeCompare(rank(b)));
}

/** How long it has awaited review; 0 if it awaits none. */
export function unreviewedFor({ state, trail, updatedAt }: BoardTask, now: number): number {
  if (state.status !== 'awaiting_review') return 0;
  return now - Date.parse(trail.findLast(({ action }) => action === 'submit')?.at ?? updatedAt);
}

/** Finished work that this agent delegated, newest first, until it is archived. */
export function resultsFor(readings: Reading[], agent: Agent): BoardTask[] {
  return readings
    .flatMap(({ task }) => task ?? [])
    .filter(({ state }) => state.status === 'done')
    .filter(({ contract }) => contract.createdBy === agent.name && contract.delivery !== 'declare_done')
    .sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
}

function nextStepOn(task: BoardTask, agent: Agent, models: string[], now: number): NextStep | undefined {
  const { status, executor, passed, lease } = task.state;
  if (status === 'claimed' && executor?.name === agent.name) return nextStepOnOwn(task, now);
  const isTaken = lease !== undefined && lease.holder !== agent.name && !hasExpired(task.state, now);
  if (status === 'awaiting_review' && !isTaken && models.some((model) => !reviewerProblem(task, agent, model))) {
    return {
      step: 'review',
      task,
      action: 'review',
      reason: `${executor?.name} submitted it. Check it and write REVIEW.md.`,
    };
  }
  if (status === 'awaiting_user_approval' && agent.name === USER) {
    const reason = passed ? 'It passed its review, and needs your approval.' : 'It needs your consent to begin.';
    return { step: 'review', task, action: passed ? 'approve' : 'activate', reason };
  }
  if (status !== 'open' || models.every((model) => executorProblem(task, agent, model))) return undefined;
  return { step: 'claim', task, action: 'claim', reason: 'It is open, and you have its caps and its level.' };
}

function nextStepOnOwn(task: BoardTask, now: number): NextStep | undefined {
  const { idle, failedReviews, executor } = task.state;
  if (hasExpired(task.state, now)) {
    return { step: 'recover', task, action: 'renew', reason: 'Your lease has expired. Renew it before it is swept.' };
  }
  if (idle === 'paused') {
    const heldByUser = task.trail.findLast(({ action }) => action === 'pause')?.actor === USER;
    return heldByUser ? undefined : { step: 'resume', task, action: 'resume', reason: 'You paused it.' };
  }
  const work = failedReviews > 0 ? 'It failed review. Fix what REVIEW.md lists' : 'You hold it. Finish it';
  return {
    step: 'resume',
    task,
    action: 'submit',
    reason: `${work}, sign PROGRESS.md and submit as ${executor?.model}, the model that claimed it.`,
  };
}
