import { enterInLedger } from '../../ledger/enter.ts';
import { isoTime } from '../../text/time.ts';
import { resultOf } from '../../workflow/result-text.ts';
import type { RunIn } from '../../workflow/run.ts';
import type { ActiveRun, Progress } from '../active-run.ts';
import { recordAndAnnounce } from '../pending-writes.ts';

/** Posts the result and moves the task. The tracker looks for the comment first, so a repeat writes nothing. */
export async function record(active: ActiveRun, run: RunIn<'recording'>): Promise<Progress> {
  const { context } = active;
  const { outcome } = run;
  const now = Date.now();
  context.localStates.judged(run, outcome, now);
  await enterInLedger(context, 'outcome', `${run.id}-outcome`, {
    task: run.task.id,
    run: run.id,
    cause: outcome.cause,
  });
  const result = await recordAndAnnounce(context, { task: run.task, change: resultOf(run, outcome, now) }, run.id);
  const withdrawn = result === 'void' ? 'It moved on before the result was recorded.' : undefined;
  if (withdrawn) active.log('warn', withdrawn);
  const [cause] = context.localStates.of(run).causeLines ?? [];
  if (cause && outcome.to === 'stuck' && run.role !== 'reviewer') active.log('warn', `the cause: ${cause}`);
  return { phase: 'done', endedAt: isoTime(now), withdrawn };
}
