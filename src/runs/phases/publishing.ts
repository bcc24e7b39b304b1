// From an outcome on disk to the tracker. Whatever fails here is tried again here, and never runs the model again.

import { wholeRunLog } from '../../logs/past.ts';
import { judgeAuthor, stopped } from '../../workflow/outcome.ts';
import { noVerdict } from '../../workflow/review-outcome.ts';
import type { Outcome, RunIn } from '../../workflow/run.ts';
import { delivers } from '../../workflow/task-kinds.ts';
import type { ActiveRun, Progress } from '../active-run.ts';
import { deliver, deliveredCommit } from '../deliver.ts';
import { commentingIn, commentsOfAgent } from '../own-comments.ts';
import { abandon, isClosedByMerge } from './withdrawing.ts';

export async function publish(active: ActiveRun, run: RunIn<'publishing'>): Promise<Progress> {
  const { context } = active;
  const { outcome } = run;
  if (!(await context.tracker.holds(run.task.id, active.claim))) {
    const isWanted = (outcome.delivery || outcome.cause === 'answered') && !active.interruption;
    if (isWanted && (await isClosedByMerge(active))) return deliverAfterMerge(active, outcome);
    return { phase: 'withdrawing', withdrawn: 'It was closed, relabelled or taken over during the run.' };
  }
  await noteOwnComments(active);
  if (active.interruption?.type === 'stop' && outcome.cause !== 'stopped')
    return { phase: 'recording', outcome: stopped(run) };
  if (run.role === 'reviewer') return { phase: 'recording', outcome: await boundToCommit(active, outcome) };
  if (!delivers(run.kind, 'commits') && (outcome.cause === 'failed' || outcome.cause === 'interrupted'))
    return { phase: 'recording', outcome: (await ownReport(active)) ?? outcome };
  return { phase: 'recording', outcome, ...(outcome.push && (await deliver(active, outcome))) };
}

/** A closed task takes no result, so the claim's last comment has the answer, and names any new pull request. */
async function deliverAfterMerge(active: ActiveRun, outcome: Outcome): Promise<Progress> {
  if (!outcome.delivery) return abandon(active, 'The merge closed it while the agent wrote this answer', outcome);
  const progress = await deliver(active, outcome);
  if (progress.phase) return progress;
  const { pull, outcome: refused } = progress;
  if (!pull) return { phase: 'withdrawing', withdrawn: refused?.summary ?? 'Its pull request was merged.' };
  return {
    pull,
    ...(await abandon(active, `The merge closed it, and the newer commits are in ${pull.url}`, outcome)),
  };
}

/** An agent that comments although it is told not to must not then be started to answer itself. */
async function noteOwnComments(active: ActiveRun): Promise<void> {
  const { context, run } = active;
  const commenting = commentingIn(await wholeRunLog(context, run.id));
  if (commenting.length === 0) return;
  // The list is what tells the tracker that a pull request has new comments.
  const task = (await context.tracker.list()).find(({ id }) => id === run.task.id);
  if (task) active.save({ ownRemarks: commentsOfAgent(commenting, await context.tracker.history(task), run.remarks) });
}

/** The agent's last message is no report, but it may have posted one itself, under the worker's login. */
async function ownReport({ context: { tracker }, run }: ActiveRun): Promise<Outcome | undefined> {
  const { ending } = run;
  if (ending?.kind !== 'completed') return undefined;
  const task = await tracker.read(run.task.id);
  if (typeof task === 'string') return undefined;
  const { comments, lease } = await tracker.history(task);
  return comments
    .filter(({ id, author }) => author === lease?.login && !run.remarks.includes(id))
    .map(({ text }) => judgeAuthor(run, { ...ending, text }))
    .findLast(({ cause }) => cause === 'delivered');
}

async function boundToCommit(active: ActiveRun, outcome: Outcome): Promise<Outcome> {
  const { run } = active;
  const { branch, place } = run;
  if (!branch || !place || (outcome.cause !== 'passed' && outcome.cause !== 'rejected')) return outcome;
  const tip = await deliveredCommit(active, branch);
  return tip === place.commit ? outcome : noVerdict(run, 'the branch moved during the review');
}
