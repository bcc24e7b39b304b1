import { causeLinesIn } from '../text/cause-lines.ts';
import { dayOf, doubling, HOUR, isoTime, SECOND } from '../text/time.ts';
import { paragraphs } from '../text/words.ts';
import type { LocalState, Withheld } from './local-state.ts';
import { proposalOf } from './pull-text.ts';
import { fileList } from './result-text.ts';
import { failsByItself, type Outcome, type Run } from './run.ts';

const SET_ASIDE =
  'Your last commits conflicted with the remote branch, and are no longer on it. Do that work again, in new commits.';

const SHORTEST_DELAY_AFTER_NO_REPLY = 3 * SECOND;

export function afterSetAside(state: LocalState): LocalState {
  return { ...state, briefing: paragraphs(SET_ASIDE, state.briefing), unpushed: undefined };
}

export function afterAttach(
  state: LocalState,
  left: Pick<LocalState, 'branch' | 'backup'> & { withheld?: Withheld },
): LocalState {
  const { branch, backup, withheld } = left;
  return {
    ...state,
    branch,
    backup,
    wasAttached: true,
    causeLines: undefined,
    withheld: withheld ? [...(state.withheld ?? []), withheld] : state.withheld,
    unpushed: undefined,
  };
}

// Both rules below set absolute values, so that applying one again after a crash changes nothing.

/** Counts a launch, before it happens. */
export function afterLaunch(state: LocalState, run: Run, now: number): LocalState {
  if (run.role === 'reviewer') return state;
  const earlier = state.followUps.filter((followUp) => followUp.day === dayOf(now) && followUp.run !== run.id);
  const followUps = run.from === 'review' ? [...earlier, { run: run.id, day: dayOf(now) }] : earlier;
  const reviewed = run.from === 'review' ? run.place?.commit : run.reviewed;
  return { ...state, attempts: run.attempt, trigger: run.trigger, branch: run.branch, reviewed, followUps };
}

export function afterOutcome(state: LocalState, run: Run, outcome: Outcome, now: number): LocalState {
  const { cause, summary } = outcome;
  const retries = cause === 'interrupted' || cause === 'unverified';
  const until = isoTime(now + doubling(run.terms.retryDelayMs, run.attempt, HOUR));
  const delay = retries && outcome.to !== 'review' ? { until, reason: summary } : delayAfterNoReply(run, outcome, now);

  if (run.role === 'reviewer') {
    if (cause === 'postponed') return delay ? { ...state, delay } : state;
    const verdictless = cause === 'unverified' && outcome.to === 'verifying' ? run.attempt : 0;
    return { ...state, delay, verdictless, briefing: outcome.briefing };
  }

  const counted = {
    ...state,
    delay,
    attempts: outcome.attempts ?? state.attempts,
    updateTried: updateTriedBy(run, outcome) ?? state.updateTried,
    causeLines: cause === 'failed' || cause === 'interrupted' ? causeLinesOf(run, outcome) : undefined,
    followUps: state.followUps.filter((followUp) => cause !== 'postponed' || followUp.run !== run.id),
  };
  return run.place ? { ...counted, ...workOf(state, run, outcome) } : counted;
}

/** Another task goes first, and shows whether the account or this task was refused. */
function delayAfterNoReply({ ending, terms }: Run, { cause, summary }: Outcome, now: number): LocalState['delay'] {
  if (cause !== 'postponed' || ending?.kind !== 'unanswered') return undefined;
  return {
    until: ending.resetsAt ?? isoTime(now + Math.max(terms.retryDelayMs, SHORTEST_DELAY_AFTER_NO_REPLY)),
    reason: summary,
  };
}

/** A run that was called off, or whose account failed, has not tried. */
function updateTriedBy({ update, ending }: Run, { cause }: Outcome): LocalState['updateTried'] {
  if (!update || (cause === 'postponed' && !(update.byGit && update.conflicts && ending))) return undefined;
  return { targetKey: update.targetKey, by: update.byGit ? 'git' : 'agent' };
}

function workOf(state: LocalState, run: Run, outcome: Outcome): Partial<LocalState> {
  const { ending, agent, evidence } = run;
  const isCutShort = ['stopped', 'paused', 'postponed'].includes(outcome.cause) || evidence.problem !== undefined;
  const clean = ending?.kind === 'completed' && !isCutShort && evidence.objection?.by !== 'commit';
  const cleaned =
    clean && evidence.backup && `These uncommitted files were removed first: ${fileList(evidence.backup.files)}`;
  const ignored = evidence.ignored?.length
    ? `git ignores these files, so no commit has them: ${fileList(evidence.ignored)}. Add those that the work needs with \`git add -f\`.`
    : '';
  const briefing = outcome.briefing && paragraphs(outcome.briefing, cleaned || '', ignored);
  const settled = ['delivered', 'answered', 'restacked', 'unresolved'].includes(outcome.cause);
  return {
    // Work for failing checks stays that through a rejection, or it would escape the attempt budget.
    trigger: settled && run.trigger !== 'checks' ? 'task' : run.trigger,
    branch: run.branch,
    conversation:
      agent && ending?.session
        ? { id: ending.session, agent: agent.kind, account: agent.account, totals: ending.sessionTotals }
        : ((run.corrections && run.resumes) ?? state.conversation),
    backup: clean ? undefined : evidence.backup?.id,
    briefing: briefing ?? (settled ? undefined : state.briefing),
    wasAttached: settled ? undefined : state.wasAttached,
    question: questionAfter(state, run, outcome),
    withheld: settled ? undefined : (evidence.withheld ?? state.withheld),
    proposal: proposalOf(run, ending),
    baseFails: outcome.delivery ? evidence.tests?.failingBase !== undefined : state.baseFails,
    suggested: outcome.followUps?.length ? true : state.suggested,
    stranded: outcome.refused || evidence.objection !== undefined || (outcome.push ? undefined : state.stranded),
    unpushed: outcome.refused && clean && !failsByItself(evidence) ? { ending, remarks: run.remarks } : undefined,
  };
}

/** It is kept until a run has ended by itself, since one that was called off may not have read the answer. */
function questionAfter(state: LocalState, { question, remarks }: Run, { cause }: Outcome): LocalState['question'] {
  if (cause === 'asked' && question) return { text: question, seen: remarks };
  return ['postponed', 'paused', 'stopped'].includes(cause) ? state.question : undefined;
}

function causeLinesOf({ evidence, ending }: Run, { text = '' }: Outcome): string[] {
  const { tests, objection } = evidence;
  const failedTests = tests?.passed === false ? tests.output : undefined;
  return causeLinesIn(objection?.output ?? failedTests ?? (text.replace(/^`{3,}.*$/gm, '') || ending?.text || ''));
}
