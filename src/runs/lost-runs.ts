import { join } from 'node:path';
import type { InstanceContext } from '../instances/context.ts';
import { stopRunner } from '../runner/runner.ts';
import { isoTime, MINUTE } from '../text/time.ts';
import type { Situation } from '../workflow/step.ts';
import { runDir } from './run-store.ts';

/**
 * Ends a claim that was made here for a run whose record is gone, and which nothing would ever finish. The task then goes
 * the way of any whose claim has expired. True if it did.
 */
export async function releaseLostRun(
  context: InstanceContext,
  { task, history, localState }: Situation,
): Promise<boolean> {
  const { runs, tracker, workspace, stateDir } = context;
  const { lease } = history;
  if (task.state !== 'running' || !lease || lease.op !== localState.run || runs.read(lease.op)) return false;

  context.log('warn', `the record of run ${lease.op} is lost, so its claim is given up`, { task: task.id });
  await stopRunner(join(runDir(stateDir, lease.op), 'agent'));
  const backup = await workspace.backUpAndClean(task.id, { id: lease.op, cause: 'the record of its run was lost' });
  if (backup) context.log('info', `backed up and cleaned as ${backup.id}: ${backup.cause}`, { task: task.id });
  await tracker.renew(task.id, isoTime(Date.now() - MINUTE));
  return true;
}
