import { enterInLedger } from '../../ledger/enter.ts';
import { isoTime } from '../../text/time.ts';
import type { LastWords } from '../../trackers/tracker.ts';
import type { RunIn } from '../../workflow/run.ts';
import type { ActiveRun, Progress, RunChange } from '../active-run.ts';

/** The task is no longer this run's: its work becomes a backup, and nothing is published. */
export async function withdraw(active: ActiveRun, run: RunIn<'withdrawing'>): Promise<Progress> {
  const { workspace, localStates } = active.context;
  const { id, task, role, branch, place, terms, outcome, withdrawn } = run;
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
    active.logBackup(backup);
    if (backup) {
      localStates.withdrawn(run, backup.id);
      kept = ` Its work is kept in backup \`${backup.id}\`.`;
    }
  }
  await active.leaveWorkspace();
  return abandon(active, withdrawn + kept);
}

/** Ends the run with no result. */
export async function abandon(active: ActiveRun, reason: string, words?: LastWords): Promise<RunChange> {
  const { context, run } = active;
  await context.tracker.abandon(run.task.id, active.claim, reason, words);
  await enterInLedger(context, 'outcome', `${run.id}-outcome`, { task: run.task.id, run: run.id, cause: 'withdrawn' });
  active.log('warn', `withdrawn: ${reason}`);
  return { phase: 'done', endedAt: isoTime(Date.now()) };
}

/** Merging a pull request closes its issue, and that does not call off the follow-up under way. */
export async function isClosedByMerge(active: ActiveRun): Promise<boolean> {
  const { tracker } = active.context;
  const { role, task, pull, update, closedByMerge } = active.run;
  if (closedByMerge) return true;
  if (role !== 'author' || !pull || update || (await tracker.read(task.id)) !== 'closed') return false;
  if ((await tracker.pull(pull.number))?.state !== 'merged') return false;
  active.save({ closedByMerge: true });
  return true;
}
