// From an outcome on disk to the tracker. Whatever fails here is tried again here, and never runs the model again.

import { pastLog } from '../../logs/past.ts';
import { enterInLedger } from '../../notifications/tell-operator.ts';
import { isoTime } from '../../text/time.ts';
import { rememberOutcome } from '../../workflow/local-state-changes.ts';
import { judgeAuthor, stopped } from '../../workflow/outcome.ts';
import { resultOf } from '../../workflow/result-text.ts';
import { noVerdict } from '../../workflow/review-outcome.ts';
import type { Outcome, Run } from '../../workflow/run.ts';
import type { Job, Progress } from '../active-run.ts';
import { deliver, deliveredCommit } from '../deliver.ts';
import { commentingIn, remarksOfAgent } from '../own-comments.ts';
import { recordAndAnnounce } from '../pending-writes.ts';
import { abandon, isClosedByMerge } from './withdrawing.ts';

export async function publish(job: Job): Promise<Progress> {
  const { site, run } = job;
  const outcome = judged(run);
  if (!(await site.tracker.holds(run.task.id, job.claim))) {
    const isWanted = (outcome.delivery || outcome.cause === 'answered') && !job.interruption;
    if (isWanted && (await isClosedByMerge(job))) return deliverAfterMerge(job, outcome);
    return { phase: 'withdrawing', withdrawn: 'It was closed, relabelled or taken over during the run.' };
  }
  await noteOwnRemarks(job);
  if (job.interruption?.type === 'stop' && outcome.cause !== 'stopped')
    return { phase: 'recording', outcome: stopped(run) };
  if (run.role === 'reviewer') return { phase: 'recording', outcome: await boundToCommit(job, outcome) };
  if (run.kind !== 'code' && outcome.cause === 'failed')
    return { phase: 'recording', outcome: (await ownReport(job)) ?? outcome };
  return { phase: 'recording', ...(outcome.push && (await deliver(job, outcome))) };
}

export async function record(job: Job): Promise<Progress> {
  const { site, run } = job;
  const outcome = judged(run);
  const now = Date.now();
  site.memories.write(run.task.id, rememberOutcome(site.memories.of(run), run, outcome, now));
  await enterInLedger(site, 'outcome', `${run.id}-outcome`, { task: run.task.id, run: run.id, cause: outcome.cause });
  const result = await recordAndAnnounce(site, { task: run.task, change: resultOf(run, outcome, now) }, run.id);
  const withdrawn = result === 'void' ? 'It moved on before the result was recorded.' : undefined;
  if (withdrawn) job.log('warn', withdrawn);
  return { phase: 'done', endedAt: isoTime(now), withdrawn };
}

/** A closed task takes no result, so the claim's last comment has the answer, and names any new pull request. */
async function deliverAfterMerge(job: Job, outcome: Outcome): Promise<Progress> {
  if (!outcome.delivery) return abandon(job, 'The merge closed it while the agent wrote this answer', outcome.text);
  const progress = await deliver(job, outcome);
  if (progress.phase) return progress;
  const { pull, outcome: refused } = progress;
  if (!pull) return { phase: 'withdrawing', withdrawn: refused?.summary ?? 'Its pull request was merged.' };
  return {
    pull,
    ...(await abandon(job, `The merge closed it, and the newer commits are in ${pull.url}`, outcome.text)),
  };
}

/** An agent that comments although it is told not to must not then be started to answer itself. */
async function noteOwnRemarks(job: Job): Promise<void> {
  const { site, run } = job;
  const commenting = commentingIn(pastLog([site], { run: run.id }, Number.POSITIVE_INFINITY));
  if (commenting.length === 0) return;
  // The list is what tells the tracker that a pull request has new comments.
  const task = (await site.tracker.list()).find(({ id }) => id === run.task.id);
  if (task) job.save({ ownRemarks: remarksOfAgent(commenting, await site.tracker.history(task), run.remarks) });
}

/** The agent's last message is no report, but it may have posted one itself, under the worker's login. */
async function ownReport({ site: { tracker }, run }: Job): Promise<Outcome | undefined> {
  const { ending } = run;
  if (ending?.kind !== 'completed') return undefined;
  const task = await tracker.read(run.task.id);
  if (typeof task === 'string') return undefined;
  const { remarks, lease } = await tracker.history(task);
  return remarks
    .filter(({ id, author }) => author === lease?.login && !run.remarks.includes(id))
    .map(({ text }) => judgeAuthor(run, { ...ending, text }))
    .findLast(({ cause }) => cause === 'delivered');
}

async function boundToCommit(job: Job, outcome: Outcome): Promise<Outcome> {
  const { run } = job;
  const { branch, place } = run;
  if (!branch || !place || (outcome.cause !== 'passed' && outcome.cause !== 'rejected')) return outcome;
  const tip = await deliveredCommit(job, branch);
  return tip === place.commit ? outcome : noVerdict(run, 'the branch moved during the review');
}

function judged({ id, outcome }: Run): Outcome {
  if (!outcome) throw new Error(`The record of run ${id} has no outcome to publish.`);
  return outcome;
}
