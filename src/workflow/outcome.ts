import { withFollowUpList, withoutFollowUpList } from '../reports/follow-ups.ts';
import { type Report, readReport } from '../reports/report.ts';
import { counted, head, paragraphs, sentence } from '../text/words.ts';
import { type AgentResult, isAccountFailure } from './agent-result.ts';
import { conflictText } from './branch-check.ts';
import type { Work } from './change.ts';
import { readLastMessage } from './last-message.ts';
import { proposalOf, pullText } from './pull-text.ts';
import { ASKS } from './questions.ts';
import { failedTests, objectionText, testLine } from './result-text.ts';
import { failsByItself, type Interruption, type Outcome, type Run } from './run.ts';
import { delivers } from './task-kinds.ts';

const SHORTEST_HEADLINE = 15;
const LONGEST_HEADLINE = 160;
const LONGEST_QUESTION_LINE = 200;

export const HELD_FOR_A_PERSON = { to: 'paused', summary: 'Held: the operator has attached to it.' } as const;

/** Judges an author's run by git, the tests and the report, never by what the agent claims. */
export function judgeAuthor(run: Run, ending: AgentResult, interruption?: Interruption): Outcome {
  const push = mayPush(run);
  const unspent = { attempts: run.attempt - 1, push };
  if (interruption?.type === 'stop') return stopped(run);
  if (interruption?.type === 'pause') {
    return { cause: 'paused', to: 'paused', summary: 'Paused by the operator.', ...unspent };
  }
  if (interruption?.type === 'attach') return { ...HELD_FOR_A_PERSON, attempts: run.attempt - 1, cause: 'paused' };
  const { problem } = run.evidence;
  if (problem) return failed(run, problem.summary, problem.text);
  if (interruption || isAccountFailure(ending)) {
    const progressed = hasNewCommit(run) || run.evidence.backup !== undefined;
    const summary = sentence(`Postponed: ${interruption?.reason ?? ending.detail}`);
    return { cause: 'postponed', to: progressed ? 'paused' : run.from, summary, ...unspent, push: push && progressed };
  }
  if (ending.kind === 'wrong-choice')
    return failed(run, sentence(`The agent ${ending.detail}`), 'Correct what the task asks for, and queue it again.');
  if (run.question !== undefined) return asked(run, run.question);
  if (ending.kind !== 'completed') {
    if (!delivers(run.kind, 'commits') || run.evidence.commits.length === 0)
      return failed(run, sentence(`No commit was made: the agent ${ending.detail}`));
    const briefing = sentence(`Your last run was cut short: it ${ending.detail}`);
    return unfinished(run, `The agent ${ending.detail}`, undefined, briefing);
  }
  return delivers(run.kind, 'commits') ? judgeCode(run, ending) : judgeReport(run, ending);
}

/** Whether the run has a commit that the remote may lack, and that nothing so far speaks against. */
export function hasWorkToPush(run: Run): boolean {
  return mayPush(run) && !run.evidence.problem && !(run.ending?.kind === 'completed' && onlyAnswers(run));
}

/** Whether the run has a commit for TEST_COMMAND to judge. */
export function needsTests(run: Run): boolean {
  return run.ending?.kind === 'completed' && hasWorkToPush(run);
}

export function stopped(run: Run): Outcome {
  return { cause: 'stopped', to: 'stuck', summary: 'Stopped by the operator.', attempts: run.attempt };
}

export function failed(run: Run, summary: string, text?: string): Outcome {
  return { cause: 'failed', to: 'stuck', summary, text, attempts: run.attempt };
}

function asked(run: Run, question: string): Outcome {
  const quote = question.replace(/^/gm, '> ');
  if (!run.questionsLeft) {
    const briefing = 'You ended with a question, and nobody will answer it. Decide, and say what you decided.';
    return unfinished(run, 'The agent asked more questions than MAX_QUESTIONS allows', quote, briefing);
  }
  const line = head(question.replace(/\s+/g, ' '), LONGEST_QUESTION_LINE);
  return {
    cause: 'asked',
    to: 'question',
    summary: `${ASKS}${line}`,
    text: paragraphs(line === question ? '' : quote, 'Reply here, and it goes on with your answer.'),
    attempts: run.attempt - 1,
    push: mayPush(run),
  };
}

function judgeCode(run: Run, ending: AgentResult): Outcome {
  const { commits, tests, objection } = run.evidence;
  const { words, proposal, noChange } = readLastMessage(ending.text);
  if (objection) {
    const { summary, output, remedy } = objectionText(objection);
    const briefing = paragraphs(`${summary}. ${remedy}`, output);
    if (!objection.refusesBase) return unfinished(run, summary, output, briefing);
    const cure = `ccloop keeps the commits. Fix ${run.terms.base} or the hook, then unpause the task.`;
    return { ...failed(run, `${summary}, and ${run.terms.base} too.`, paragraphs(output, cure)), briefing };
  }
  if (run.evidence.isUnmerged) return unresolved(run);
  if (onlyAnswers(run))
    return { ...answered(run), answer: paragraphs(words, proposal.body) || 'The agent gave no answer.' };
  if (commits.length === 0 && !run.update) {
    return noChange
      ? { ...answered(run), summary: 'No change is needed.', answer: words }
      : failed(run, 'The agent finished and changed nothing.');
  }
  if (failsByItself(run.evidence)) {
    const output = failedTests(run);
    return unfinished(
      run,
      'The tests failed',
      output,
      paragraphs('The tests failed in a new clone of your last commit.', output),
    );
  }
  const doubt = tests?.failingBase ? `, not verified: the tests fail on ${run.terms.base} too` : '';
  return {
    ...(run.update ? updated(run, doubt) : delivered(run, `Delivered ${counted(commits.length, 'commit')}${doubt}.`)),
    work: workOf(run, ending),
    answer: run.update?.byGit ? undefined : words,
    text: doubt ? testLine(run) : undefined,
    delivery: pullText(run, ending),
    push: true,
  };
}

function updated(run: Run, doubt: string): Outcome {
  const { base } = run.terms;
  if (!run.update?.byGit) return delivered(run, `Brought up to date with ${base} by the agent${doubt}.`);
  return {
    cause: 'restacked',
    to: 'review',
    summary: `Brought up to date with ${base}${doubt}.`,
    attempts: run.attempt - 1,
  };
}

function unresolved({ update, terms, from, attempt }: Run): Outcome {
  const conflict = conflictText(terms.base, update?.conflicts ?? []);
  return update?.byGit
    ? { cause: 'postponed', to: from, summary: `Postponed: it ${conflict}.`, attempts: attempt - 1 }
    : {
        cause: 'unresolved',
        to: 'review',
        summary: `It ${conflict}, and the agent did not resolve that.`,
        attempts: attempt,
      };
}

function workOf(run: Run, ending: AgentResult): Work {
  const { tests, commits } = run.evidence;
  const [said = ''] = readLastMessage(ending.text).words.split('\n', 1);
  // "Done." tells no work apart.
  const own = run.trigger === 'task' ? (said.length > SHORTEST_HEADLINE ? said : commits.at(-1)) : undefined;
  const headline = proposalOf(run, ending).title ?? own;
  return {
    headline: headline && head(headline, LONGEST_HEADLINE),
    tests: !tests ? 'not-run' : tests.passed ? 'passed' : 'base-fails',
  };
}

function judgeReport(run: Run, ending: AgentResult): Outcome {
  const report = readReport(ending.text);
  const { markdown, followUps, missing } = report;
  if (run.trigger !== 'task') return { ...answered(run), ...answerOn(run, report) };
  if (missing.length === 0) return { ...delivered(run, 'Delivered a report.'), report: markdown, followUps };
  const problem = `The report falls short: ${missing.join('; ')}`;
  if (run.attempt > 1 || run.terms.maxAttempts === 1) return failed(run, `${problem}.`);
  return {
    ...unfinished(run, problem, undefined, `${problem}. Write the whole report in your last message.`),
    summary: `${problem}. It is sent back once.`,
  };
}

/** Agents repeat their suggestions in an answer. Only a list with something new takes the place of the report's. */
function answerOn({ suggested = [] }: Run, { markdown, followUps }: Report): Partial<Outcome> {
  const known = (title: string) => suggested.find((earlier) => earlier.title.toLowerCase() === title.toLowerCase());
  const text = withoutFollowUpList(markdown);
  if (followUps.every(({ title }) => known(title))) return { answer: text || 'No answer was given.' };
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
function unfinished(run: Run, problem: string, text: string | undefined, briefing: string): Outcome {
  const { attempt, terms } = run;
  const kept = { text, briefing, attempts: attempt, push: mayPush(run) };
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

function mayPush({ kind, evidence, update, question, pull }: Run): boolean {
  // What may be the wrong guess stays out of a pull request that someone could merge.
  if (question !== undefined && pull) return false;
  const hasWork = update ? evidence.commit !== undefined && !evidence.isUnmerged : evidence.commits.length > 0;
  return delivers(kind, 'commits') && hasWork && !evidence.objection;
}

function onlyAnswers(run: Run): boolean {
  const { commit, commits } = run.evidence;
  if (run.update) return false;
  // After a merge, the follow-up resumes on a new branch.
  if (run.reviewed) return commit === run.reviewed || commits.length === 0;
  return run.from === 'review' && !hasNewCommit(run);
}

function hasNewCommit({ evidence, place }: Run): boolean {
  return evidence.commit !== undefined && evidence.commit !== place?.commit;
}
