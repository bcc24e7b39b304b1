import type { InstanceContext } from '../instances/context.ts';
import { messageOf } from '../text/errors.ts';
import { isoTime, MINUTE } from '../text/time.ts';
import { stateDuring, usesWorkspace } from '../workflow/run.ts';
import type { Task } from '../workflow/task.ts';
import type { ActiveRun } from './active-run.ts';
import { fillInbox } from './inbox.ts';
import { isClosedByMerge } from './phases/withdrawing.ts';

/** How much longer than the run's time limit a claim lasts, and how far each renewal reaches. */
export const CLAIM_GRACE = 30 * MINUTE;
const RENEW_WITHIN = 15 * MINUTE;

/** Keeps the claims of live runs alive, passes on what people have said to them, and ends a run whose task was closed or relabelled. */
export async function renewClaims(context: InstanceContext, activeRuns: ActiveRun[], tasks: Task[]): Promise<void> {
  for (const active of activeRuns) {
    const listed = tasks.find((task) => task.id === active.run.task.id);
    await checkClaim(context, active, listed).catch((error) =>
      active.log('warn', `cannot check the claim: ${messageOf(error)}`),
    );
  }
}

async function checkClaim(context: InstanceContext, active: ActiveRun, listed: Task | undefined): Promise<void> {
  const { tracker, runs } = context;
  const { id, task, phase, expiresAt } = active.run;
  if (phase === 'claiming' || phase === 'withdrawing' || phase === 'done' || active.run.closedByMerge) return;

  // The list is only a hint, and may lag; what decides is a fresh read.
  const history = listed?.state === stateDuring(active.run) ? await tracker.history(listed) : undefined;
  const inPlace = history?.round === active.run.round;
  // Before its first prompt is written, a run has seen nothing.
  if (inPlace && (active.run.phase === 'running' || active.run.corrections)) fillInbox(context, active.run, history);
  if (!inPlace) {
    const isLive = (): boolean => usesWorkspace(active.run) && !active.interruption;
    if (isLive() && (await hasMovedOn(active)) && isLive()) {
      runs.interrupt(id, { type: 'withdraw', reason: 'It was closed or relabelled during the run.' });
    }
  } else if (Date.parse(expiresAt) - Date.now() < RENEW_WITHIN) {
    const until = isoTime(Date.now() + CLAIM_GRACE);
    await tracker.renew(task.id, until);
    active.save({ expiresAt: until });
  }
}

/** Asks the tracker that the run began with: the settings may name another by now. */
async function hasMovedOn(active: ActiveRun): Promise<boolean> {
  return !(await active.context.tracker.holds(active.run.task.id, active.claim)) && !(await isClosedByMerge(active));
}
