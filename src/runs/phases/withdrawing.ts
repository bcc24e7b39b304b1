import { enterInLedger } from '../../notifications/tell-operator.ts';
import { isoTime } from '../../text/time.ts';
import type { Run } from '../../workflow/run.ts';
import type { Job, Progress } from '../active-run.ts';
import { leaveWorkspace, logBackup } from './gathering.ts';

/** The task is no longer this run's: its work becomes a backup, and nothing is published. */
export async function withdraw(job: Job): Promise<Progress> {
  const { workspace, memories } = job.site;
  const { id, task, role, branch, place, terms, outcome, withdrawn = '' } = job.run;
  let kept = '';
  if (role === 'author' && place) {
    if (outcome) await workspace.open(task.id, { base: terms.base, branch });
    const reason = { id: `${id}-withdrawn`, cause: withdrawn };
    const { backup } = await workspace.collect(task.id, {
      base: terms.base,
      branch,
      since: place.commit,
      reason,
      discard: true,
    });
    logBackup(job, backup);
    if (backup) {
      // If a person only paused the task, the next run gets this back.
      memories.write(task.id, { ...memories.of(job.run), backup: backup.id });
      kept = ` Its work is kept in backup \`${backup.id}\`.`;
    }
  }
  await leaveWorkspace(job);
  return abandon(job, withdrawn + kept);
}

/** Ends the run with no result. */
export async function abandon(job: Job, reason: string, text?: string): Promise<Partial<Run>> {
  const { site, run } = job;
  await site.tracker.abandon(run.task.id, job.claim, reason, text);
  await enterInLedger(site, 'outcome', `${run.id}-outcome`, { task: run.task.id, run: run.id, cause: 'withdrawn' });
  job.log('warn', `withdrawn: ${reason}`);
  return { phase: 'done', endedAt: isoTime(Date.now()) };
}

/** Merging a pull request closes its issue, and that does not call off the follow-up under way. */
export async function isClosedByMerge(job: Job): Promise<boolean> {
  const { tracker } = job.site;
  const { role, task, pull, closedByMerge } = job.run;
  if (closedByMerge) return true;
  if (role !== 'author' || !pull || (await tracker.read(task.id)) !== 'closed') return false;
  if ((await tracker.pull(pull.number))?.state !== 'merged') return false;
  job.save({ closedByMerge: true });
  return true;
}
