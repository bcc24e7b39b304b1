import { enterInLedger } from '../ledger/enter.ts';
import { Refusal } from '../text/errors.ts';
import { fenced, paragraphs } from '../text/words.ts';
import { NEVER_STARTED } from '../workflow/agent-result.ts';
import { failed } from '../workflow/outcome.ts';
import { pullText } from '../workflow/pull-text.ts';
import { type Outcome, type Run, RunWithCommit } from '../workflow/run.ts';
import { workRef } from '../workspace/mirror.ts';
import type { PushResult } from '../workspace/push.ts';
import type { ActiveRun, RunChange } from './active-run.ts';
import { forgetCommands } from './run-command.ts';
import { publishBase } from './stacked.ts';

const MOVED = 'The earlier pull request was merged during the run, so these commits were moved onto the base.';
const NOT_MOVED =
  'The earlier pull request was merged during the run, and these commits could not be moved onto the base. Expect conflicts.';

/**
 * Pushes the run's commit and opens its pull request. If either is refused, it returns another outcome; and if
 * the commit had to change, an earlier phase.
 */
export async function deliver(active: ActiveRun, outcome: Outcome): Promise<RunChange> {
  const { tracker, workspace } = active.context;
  const { task, terms, evidence, pull, branch, place, strategy, update } = RunWithCommit.parse(active.run);
  const { commit } = evidence;

  const before = pull && (await tracker.pull(pull.number));
  if (before && before.state !== 'open' && (before.state === 'closed' || strategy)) {
    const kept = strategy
      ? undefined
      : `ccloop keeps the new commits as \`${workRef(branch)}\`, in the instance’s \`repository.git\`.`;
    return {
      outcome: failed(active.run, `PR #${before.number} was ${before.state} meanwhile, so nothing was pushed.`, kept),
    };
  }
  if (before?.state === 'merged' && update) return { outcome: needless(active.run) };
  if (before?.state === 'merged' && before.commit !== commit)
    return deliverAnew(active, outcome, commit, before.commit);

  const { base, ...published } = await publishBase(active);
  const push = (): Promise<PushResult> =>
    strategy
      ? workspace.pushSynced(branch, { from: place.commit, commit, strategy })
      : workspace.push(branch, commit, terms.base, evidence.replaces);
  const result = published.pushed ? await push() : published;
  if (!result.pushed) return { outcome: pushRefused(active.run, outcome, active.context.hide(result.refusal)) };

  await enterInLedger(active.context, 'push', `${active.run.id}-push-${branch}`, { task: task.id, branch, commit });

  const after = pull && !strategy ? await tracker.pull(pull.number) : undefined;
  if (after?.state === 'merged' && update) return { outcome: needless(active.run) };
  if (after?.state === 'merged' && after.commit !== commit) return deliverAnew(active, outcome, commit, after.commit);
  if (after?.state === 'closed') {
    return {
      outcome: failed(active.run, `PR #${after.number} was closed meanwhile.`, `The new commits are on \`${branch}\`.`),
    };
  }
  // Unfinished work that joins a pull request must not pass for what was tested before.
  const text = outcome.delivery ?? (after && pullText(active.run, active.run.ending ?? NEVER_STARTED));
  if (!text) return {};
  const patch = (): Promise<string> => workspace.diff(terms.base, commit, { binary: true });
  try {
    if (after && update && after.base !== base) await tracker.pulls?.retarget(task.id, after.number, base);
    return { pull: await tracker.deliver(task.id, { ...text, branch, base, commit, patch }) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const remedy = 'Fix the cause, then unpause the task: the agent is not run again.';
    return { outcome: { ...failed(active.run, error.message, remedy), push: true, refused: true } };
  }
}

/** Where the delivered branch stands now, whoever has added to it since. */
export async function deliveredCommit(
  { context, run }: ActiveRun,
  branch: string | undefined,
): Promise<string | undefined> {
  return run.pull ? (await context.tracker.pull(run.pull.number))?.commit : branch && context.workspace.tip(branch);
}

/** The pull request was merged meanwhile, so the new commits get a branch and a pull request of their own. */
async function deliverAnew(active: ActiveRun, judged: Outcome, tested: string, merged: string): Promise<RunChange> {
  const { workspace } = active.context;
  const { task, terms, evidence, pull, earlierPulls, reviewed, place } = RunWithCommit.parse(active.run);
  const known = reviewed ?? place.commit;
  const moved = await workspace.rebaseOntoBase(task.id, { commit: tested, merged, known, base: terms.base });
  const commit = moved ?? tested;
  const needsTests = commit !== tested && evidence.tests !== undefined;
  const obstacle = needsTests && (await workspace.obstacle(task.id));
  if (obstacle) throw new Error(`Its commits were moved onto the base, and cannot be tested yet: ${obstacle}`);

  const branch = await workspace.freeBranch(task.id, commit);
  const anew = {
    branch,
    evidence: { ...evidence, commit, replaces: undefined },
    pull: undefined,
    earlierPulls: pull ? [...earlierPulls, pull] : earlierPulls,
  };
  if (needsTests) {
    await workspace.open(task.id, { base: terms.base, branch });
    forgetCommands(active);
    return { ...anew, phase: 'testing', outcome: undefined };
  }
  const outcome = moved === tested ? judged : withNote(judged, moved ? MOVED : NOT_MOVED);
  active.save({ ...anew, outcome });
  return deliver(active, outcome);
}

function needless({ attempt }: Run): Outcome {
  return {
    cause: 'restacked',
    to: 'review',
    summary: 'It was merged meanwhile, and needs no update.',
    attempts: attempt - 1,
  };
}

function withNote(outcome: Outcome, note: string): Outcome {
  const { delivery } = outcome;
  return delivery ? { ...outcome, delivery: { ...delivery, body: paragraphs(delivery.body, note) } } : outcome;
}

function pushRefused(run: Run, outcome: Outcome, refusal: string): Outcome {
  const remedy =
    run.role === 'author'
      ? `ccloop keeps the commits of \`${run.branch}\`. Fix the cause, then unpause the task: only the push is repeated.`
      : undefined;
  const stuck = failed(run, 'The remote refused the push.', paragraphs(fenced(refusal), remedy));
  return { ...stuck, briefing: outcome.briefing, refused: true };
}
