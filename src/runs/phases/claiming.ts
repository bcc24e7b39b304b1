import { enterInLedger } from '../../notifications/tell-operator.ts';
import type { Job, Progress } from '../active-run.ts';

export async function claim(job: Job): Promise<Progress> {
  const { site, run } = job;
  const subject = await job.readSubject();
  if (!subject) return { lost: 'it was closed or relabelled' };
  const result = await site.tracker.claim(subject.task, job.claim);
  if (!result.won) return { lost: result.reason };

  await enterInLedger(site, 'claim', `${run.id}-claim`, { task: run.task.id, run: run.id, role: run.role });
  job.log('info', `claimed${run.role === 'reviewer' ? ' for review' : ''}: ${run.task.title}`);
  return { phase: run.role === 'maintenance' ? 'syncing' : 'launching' };
}
