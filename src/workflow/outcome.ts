import { withFollowUpList, withoutFollowUpList } from '../reports/follow-ups.ts';
import { type Report, readReport } from '../reports/report.ts';
import { counted, paragraphs } from '../text/words.ts';
import { type AgentResult, isAccountFailure } from './agent-result.ts';
import { readPullProposal, withoutPullProposal } from './pull-text.ts';
import { denials, lastWords, omissions, outputOf, testLine } from './result-text.ts';
import type { Interruption, Outcome, Run } from './run.ts';
import { delivers } from './task-kinds.ts';

/** Judges an author's run by git, the tests and the report, never by what the agent claims. */
export function judgeAuthor(run: Run, ending: AgentResult, interruption?: Interruption): Outcome {
  const push = delivers(run.kind, 'commits') && run.evidence.commits.length > 0;
  const unspent = { attempts: run.attempt - 1, push };
  if (interruption?.type === 'stop') return stopped(run);
  if (interruption?.type === 'pause') {
    return { cause: 'paused', to: 'paused', summary: 'Paused by the operator.', ...unspent };
  }
  const { problem } = run.evidence;
  if (problem) return failed(run, problem.summary, problem.text);
  if (interruption || isAccountFailure(ending)) {
    const progressed = hasNewCommit(run) || run.evidence.backup !== undefined;
    const summary = `Postponed: ${interruption?.reason ?? ending.detail}.`;
    return { cause: 'postponed', to: progressed ? 'paused' : run.from, summary, ...unspent, push: push && progressed };
  }
  if (ending.kind !== 'completed') {
    if (!push) return failed(run, `No commit was made: the agent ${ending.detail}.`, lastWords(ending));
    const briefing = `Your last run was cut short: it ${ending.detail}.`;
    return unfinished(run, `The agent ${ending.detail}`, lastWords(ending), briefing);
  }
  return delivers(run.kind, 'commits') ? judgeCode(run, ending) : judgeReport(run, ending);
}

/** Whether a run that ended like this has a commit for TEST_COMMAND to judge. */
export function needsTests(run: Run, ending: AgentResult): boolean {
  return (
    delivers(run.kind, 'commits') && ending.kind === 'completed' && run.evidence.commits.length > 0 && !onlyAnswers(run)
  );
}

export function stopped(run: Run): Outcome {
  return { cause: 'stopped', to: 'stuck', summary: 'Stopped by the operator.', attempts: run.attempt };
}

export function failed(run: Run, summary: string, text?: string): Outcome {
  return { cause: 'failed', to: 'stuck', summary, text, attempts: run.attempt };
}

function judgeCode(run: Run, ending: AgentResult): Outcome {
  const { commits, tests } = run.evidence;
  const proposal = readPullProposal(ending.text);
  const answer = withoutPullProposal(ending.text) || proposal.body;
  if (onlyAnswers(run))
    return { ...answered(run), text: paragraphs(answer ?? 'The agent gave no answer.', denials(ending)) };
  if (commits.length === 0) return failed(run, 'The agent finished and changed nothing.', lastWords(ending));
  if (tests && !tests.passed) {
    const output = outputOf(run.terms.testCommand, tests.output);
    return unfinished(
      run,
      'The tests failed',
      paragraphs(denials(ending), output),
      paragraphs('The tests failed on your last commit.', output),
    );
  }
  const account = proposal.body ?? commits.map((subject) => `- ${subject}`).join('\n');
  const delivery = {
    title: proposal.title ?? run.task.title,
    body: paragraphs(account, ...omissions(run.evidence), denials(ending), testLine(run)),
  };
  const text = paragraphs(run.trigger === 'task' ? undefined : answer, denials(ending)) || undefined;
  return { ...delivered(run, `Delivered ${counted(commits.length, 'commit')}.`), text, delivery, push: true };
}

function judgeReport(run: Run, ending: AgentResult): Outcome {
  const report = readReport(ending.text);
  const { markdown, followUps, missing } = report;
  if (run.trigger !== 'task') return { ...answered(run), ...answerOn(run, report) };
  if (missing.length > 0) return failed(run, `The report falls short: ${missing.join('; ')}.`, lastWords(ending));
  return { ...delivered(run, 'Delivered a report.'), text: denials(ending) || undefined, report: markdown, followUps };
}

/** Agents repeat their suggestions in an answer. Only a list with something new takes the place of the report's. */
function answerOn({ suggested = [] }: Run, { markdown, followUps }: Report): Partial<Outcome> {
  const known = (title: string) => suggested.find((earlier) => earlier.title.toLowerCase() === title.toLowerCase());
  const text = withoutFollowUpList(markdown);
  if (followUps.every(({ title }) => known(title))) return { text: text || 'No answer was given.' };
  const open = followUps.filter(({ title }) => !known(title)?.created);
  return { report: withFollowUpList(text, open), followUps: open };
}

function delivered(run: Run, summary: string): Outcome {
  const to = run.terms.verify ? 'verifying' : 'review';
  return { cause: 'delivered', to, summary, attempts: attemptsAfterSuccess(run), answered: run.remarks };
}

function answered(run: Run): Outcome {
  const summary = 'Answered the feedback.';
  return { cause: 'answered', to: 'review', summary, attempts: attemptsAfterSuccess(run), answered: run.remarks };
}

/** Progress without a delivery: it is pushed and resumed, until the attempts run out. */
function unfinished(run: Run, problem: string, text: string, briefing: string): Outcome {
  const { attempt, terms } = run;
  const kept = { text, briefing, attempts: attempt, push: true };
  return attempt < terms.maxAttempts
    ? {
        cause: 'interrupted',
        to: 'paused',
        summary: `${problem} (attempt ${attempt} of ${terms.maxAttempts}).`,
        ...kept,
      }
    : { cause: 'failed', to: 'stuck', summary: `${problem}: dead letter after ${counted(attempt, 'run')}.`, ...kept };
}

/** Whether a run for failing checks worked shows only later, so until then it stays counted. */
function attemptsAfterSuccess(run: Run): number {
  return run.trigger === 'checks' ? run.attempt : 0;
}

function onlyAnswers(run: Run): boolean {
  const { commit, commits } = run.evidence;
  // After a merge, the follow-up resumes on a new branch.
  if (run.reviewed) return commit === run.reviewed || commits.length === 0;
  return run.from === 'review' && !hasNewCommit(run);
}

function hasNewCommit({ evidence, place }: Run): boolean {
  return evidence.commit !== undefined && evidence.commit !== place?.commit;
}
