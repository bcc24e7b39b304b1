import { enterInLedger } from '../../ledger/enter.ts';
import type { ActiveRun, Progress } from '../active-run.ts';

export async function claim(active: ActiveRun): Promise<Progress> {
  const { context, run } = active;
  const subject = await active.readSubject();
  if (!subject) return { lost: 'it was closed or relabelled' };
  const result = await context.tracker.claim(subject.task, active.claim);
  if (!result.won) return { lost: result.reason };

  await enterInLedger(context, 'claim', `${run.id}-claim`, { task: run.task.id, run: run.id, role: run.role });
  active.log('info', `claimed${run.role === 'reviewer' ? ' for review' : ''}: ${run.task.title}`);
  return { phase: run.role === 'maintenance' ? 'syncing' : 'launching' };
}
