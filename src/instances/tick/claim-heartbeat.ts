import type { Job } from '../../runs/active-run.ts';
import { isClosedByMerge } from '../../runs/phases/withdrawing.ts';
import { messageOf } from '../../text/errors.ts';
import { isoTime, MINUTE } from '../../text/time.ts';
import { stateDuring, usesWorkspace } from '../../workflow/run.ts';
import type { Task } from '../../workflow/task.ts';
import type { Site } from '../context.ts';

/** How much longer than the run's time limit a claim lasts, and how far each renewal reaches. */
export const CLAIM_GRACE = 30 * MINUTE;
const RENEW_WITHIN = 15 * MINUTE;

/** Keeps the claims of live runs alive, and ends a run whose task was closed or relabelled. */
export async function keepVigil(site: Site, jobs: Job[], tasks: Task[]): Promise<void> {
  for (const job of jobs) {
    const listed = tasks.find((task) => task.id === job.run.task.id);
    await watchOver(site, job, listed).catch((error) => job.log('warn', `cannot check the claim: ${messageOf(error)}`));
  }
}

async function watchOver({ tracker, runs }: Site, job: Job, listed: Task | undefined): Promise<void> {
  const { id, task, phase, expiresAt } = job.run;
  if (phase === 'claiming' || phase === 'withdrawing' || phase === 'done' || job.run.closedByMerge) return;

  // The list is only a hint, and may lag; what decides is a fresh read.
  const inPlace = listed?.state === stateDuring(job.run) && (await tracker.history(listed)).round === job.run.round;
  if (!inPlace) {
    const isLive = (): boolean => usesWorkspace(job.run) && !job.interruption;
    if (isLive() && (await hasMovedOn(job)) && isLive()) {
      runs.interrupt(id, { type: 'withdraw', reason: 'It was closed or relabelled during the run.' });
    }
  } else if (Date.parse(expiresAt) - Date.now() < RENEW_WITHIN) {
    const until = isoTime(Date.now() + CLAIM_GRACE);
    await tracker.renew(task.id, until);
    job.save({ expiresAt: until });
  }
}

/** Asks the tracker that the run began with: the settings may name another by now. */
async function hasMovedOn(job: Job): Promise<boolean> {
  return !(await job.site.tracker.holds(job.run.task.id, job.claim)) && !(await isClosedByMerge(job));
}
