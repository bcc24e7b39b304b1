// From an outcome on disk to the tracker. Whatever fails here is tried again here, and never runs the model again.
import { Refusal } from '../../workflow/errors.ts';
import { failed, stopped } from '../../workflow/outcome.ts';
import { rememberOutcome } from '../../workflow/remember.ts';
import { paragraphs, resultOf } from '../../workflow/result-text.ts';
import { noVerdict } from '../../workflow/review-outcome.ts';
import type { Outcome, Run } from '../../workflow/run.ts';
import { isoTime } from '../../workflow/time.ts';
import { fenced } from '../../workflow/words.ts';
import { enterInLedger } from '../announce.ts';
import { recordChange } from '../outbox.ts';
import type { Job, Progress } from './job.ts';
import { leaveWorkspace, logBackup } from './settle.ts';

export async function publish(job: Job): Promise<Progress> {
  const { site, run } = job;
  const outcome = judged(run);
  if (!(await site.tracker.holds(run.task.id, job.claim))) {
    return { phase: 'withdrawing', withdrawn: 'It was closed, relabelled or taken over during the run.' };
  }
  if (job.interruption?.type === 'stop') return { phase: 'recording', outcome: stopped(run) };
  if (run.role === 'reviewer') return { phase: 'recording', outcome: await boundToCommit(job, outcome) };
  return { phase: 'recording', ...(outcome.push && (await deliver(job, outcome))) };
}

export async function record(job: Job): Promise<Progress> {
  const { site, run } = job;
  const outcome = judged(run);
  const now = Date.now();
  site.memories.write(run.task.id, rememberOutcome(site.memories.of(run), run, outcome, now));
  await enterInLedger(site, 'outcome', `${run.id}-outcome`, { task: run.task.id, run: run.id, cause: outcome.cause });
  const result = await recordChange(site, { task: run.task, change: resultOf(run, outcome, now) }, run.id);
  const withdrawn = result === 'void' ? 'It moved on before the result was recorded.' : undefined;
  if (withdrawn) job.log('warn', withdrawn);
  return { phase: 'done', endedAt: isoTime(now), withdrawn };
}

/** The task is no longer this run's: its work becomes a backup, and nothing is published. */
export async function withdraw(job: Job): Promise<Progress> {
  const { workspace, tracker } = job.site;
  const { id, task, role, branch, place, terms, outcome, withdrawn = '' } = job.run;
  if (role === 'author' && place) {
    if (outcome) await workspace.open(task.id, { base: terms.base, branch });
    const label = { id: `${id}-withdrawn`, cause: withdrawn };
    logBackup(job, await workspace.resetTo(task.id, { branch, commit: place.commit }, label));
  }
  await leaveWorkspace(job);
  await tracker.abandon(task.id, job.claim, withdrawn);
  await enterInLedger(job.site, 'outcome', `${id}-outcome`, { task: task.id, run: id, cause: 'withdrawn' });
  job.log('warn', `withdrawn: ${withdrawn}`);
  return { phase: 'done', endedAt: isoTime(Date.now()) };
}

async function deliver(job: Job, outcome: Outcome): Promise<Partial<Run>> {
  const { tracker, workspace } = job.site;
  const { task, terms, evidence, pull, branch, place, strategy } = job.run;
  const { commit } = evidence;
  if (!branch || !commit || !place) return {};

  const before = pull && (await tracker.pull(pull.number));
  if (before && before.state !== 'open' && (before.state === 'closed' || strategy)) {
    const kept = strategy ? undefined : `The new commits are on the local branch \`${branch}\`.`;
    return {
      outcome: failed(job.run, `PR #${before.number} was ${before.state} meanwhile, so nothing was pushed.`, kept),
    };
  }
  if (before?.state === 'merged' && before.commit !== commit) return deliverAnew(job, outcome);

  const result = strategy
    ? await workspace.pushSynced(branch, { from: place.commit, commit, strategy })
    : await workspace.push(branch, commit, terms.base);
  if (!result.pushed) return { outcome: pushRefused(job.run, outcome, job.site.hide(result.refusal)) };

  await enterInLedger(job.site, 'push', `${job.run.id}-push-${branch}`, { task: task.id, branch, commit });

  const after = pull && !strategy ? await tracker.pull(pull.number) : undefined;
  if (after?.state === 'merged' && after.commit !== commit) return deliverAnew(job, outcome);
  if (!outcome.delivery) return {};
  const patch = (): Promise<string> => workspace.diff(terms.base, commit, { binary: true });
  try {
    return { pull: await tracker.deliver(task.id, { ...outcome.delivery, branch, base: terms.base, commit, patch }) };
  } catch (error) {
    if (error instanceof Refusal) return { outcome: { ...failed(job.run, error.message), push: true } };
    throw error;
  }
}

/** The pull request was merged meanwhile, so the new commits get a branch and a pull request of their own. */
async function deliverAnew(job: Job, outcome: Outcome): Promise<Partial<Run>> {
  const { task, pull, earlierPulls } = job.run;
  const branch = await job.site.workspace.freeBranch(task.id);
  job.save({ branch, pull: undefined, earlierPulls: pull ? [...earlierPulls, pull] : earlierPulls });
  return deliver(job, outcome);
}

function pushRefused(run: Run, outcome: Outcome, refusal: string): Outcome {
  const remedy =
    run.role === 'author'
      ? `The commits are safe on the local branch \`${run.branch}\`. Mend the cause, then unpause the task: only the push is repeated.`
      : undefined;
  const stuck = failed(run, 'The remote refused the push.', paragraphs(fenced(refusal), remedy));
  return { ...stuck, briefing: outcome.briefing, pushRefused: true };
}

async function boundToCommit({ site, run }: Job, outcome: Outcome): Promise<Outcome> {
  const { pull, branch, place } = run;
  if (!branch || !place || (outcome.cause !== 'passed' && outcome.cause !== 'rejected')) return outcome;
  const moved = pull
    ? (await site.tracker.pull(pull.number))?.commit !== place.commit
    : (await site.workspace.commits(place.commit, branch)).length > 0;
  return moved ? noVerdict(run, 'the branch moved during the review') : outcome;
}

function judged({ id, outcome }: Run): Outcome {
  if (!outcome) throw new Error(`The record of run ${id} has no outcome to publish.`);
  return outcome;
}
