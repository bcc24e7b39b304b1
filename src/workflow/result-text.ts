import { DAY, isoTime, shortDuration } from '../text/time.ts';
import { counted, dollars, fenced, folded, paragraphs, tail } from '../text/words.ts';
import type { AgentResult } from './agent-result.ts';
import type { Change } from './change.ts';
import type { Withheld } from './local-state.ts';
import { type Evidence, type Outcome, type Run, spendOf, stateDuring } from './run.ts';
import { delivers } from './task-kinds.ts';

/** A task waits this long for its reviewer's account before other workers take its owner for dead. */
export const VERIFYING_HOLD = DAY;

const LONGEST_QUOTE = 12_000;
const MOST_NAMED_FILES = 20;

/** The result that a judged run records on its task. */
export function resultOf(run: Run, outcome: Outcome, now: number): Change {
  const { cause, to, summary, report, followUps, attempts, answered, work } = outcome;
  const { backup, commit, commits } = run.evidence;
  return {
    op: `${run.id}-result`,
    round: run.round,
    from: stateDuring(run),
    cause,
    to,
    summary,
    text: paragraphs(outcome.text, ...agentNotes(run, outcome), ...notesOf(run, outcome), figuresOf(run, now)),
    answer: outcome.answer,
    report,
    followUps,
    answered: run.ownRemarks?.length ? [...(answered ?? []), ...run.ownRemarks] : answered,
    attempts,
    expiries: run.expiries,
    rejections: outcome.rejections ?? run.rejections,
    branch: commits.length > 0 ? run.branch : undefined,
    commit: delivers(run.kind, 'commits') ? commit : undefined,
    backup: backup?.id,
    pull: run.role === 'maintenance' ? undefined : run.pull,
    work,
    model: modelOf(run),
    stack: outcome.push ? run.stack : undefined,
    holdUntil: to === 'verifying' ? isoTime(now + VERIFYING_HOLD) : undefined,
  };
}

/** A run that got no word from its model has no part in the work. */
function modelOf({ role, agent, ending }: Run): string | undefined {
  const hasWorked = ending && (ending.kind === 'completed' || ending.spend.outputTokens > 0);
  return role === 'author' && hasWorked ? (ending.model ?? agent?.model) : undefined;
}

/** Whatever the outcome, the agent's last words are published: as an answer, as a report, or else here. */
function agentNotes({ role, ending, update }: Run, { answer, report }: Outcome): string[] {
  if (role !== 'author' || !ending || update?.byGit) return [];
  return [answer !== undefined || report ? denials(ending) : lastWords(ending)];
}

function notesOf(run: Run, outcome: Outcome): (string | undefined)[] {
  const { backup, sequels = [] } = run.evidence;
  const earlier = outcome.delivery ? run.earlierPulls.map(({ number }) => `#${number}`) : [];
  return [
    run.pull ? `Pull request: ${run.pull.url}` : outcome.push ? `Branch: \`${run.branch}\`` : undefined,
    earlier.length > 0 ? `Earlier pull request: ${earlier.join(', ')}` : undefined,
    ...omissions(run.evidence),
    ...[backup, ...sequels].map(
      (one) => one && `Uncommitted work is kept in backup \`${one.id}\`: ${fileList(one.files)}`,
    ),
  ];
}

const HOW_TO_ALLOW =
  'To let through a file that looks secret, is huge or links outside, add its path to `ALLOW_FILES` in the policy on the default branch.';

export function omissions({ skipped, ignored = [], withheld = [], warnings = [] }: Evidence): string[] {
  return [
    skipped.length > 0 ? `Left out of the commit: ${fileList(skipped)}` : '',
    ...withheld.map(withheldLine),
    skipped.length + withheld.length > 0 ? HOW_TO_ALLOW : '',
    ignored.length > 0 ? `Not committed, since git ignores them: ${fileList(ignored)}` : '',
    ...warnings,
  ];
}

export function withheldLine(withheld: Withheld): string {
  const kept = withheld.backup ? ` Backup \`${withheld.backup}\` has them.` : '';
  return `Taken out of the commits, as secrets, files over 10 MB, links that point outside or files of the setup: ${fileList(withheld.files)}.${kept}`;
}

function figuresOf(run: Run, now: number): string {
  const { turns, costUsd, estimatedUsd } = spendOf(run);
  const time = shortDuration(now - Date.parse(run.startedAt));
  return run.agent
    ? `${time} · ${counted(turns, 'turn')} · ${dollars(costUsd)}${estimatedUsd ? ' (estimated)' : ''}`
    : time;
}

export function denials({ deniedTools }: AgentResult): string {
  if (deniedTools.length === 0) return '';
  return `The agent was denied these tools (see AGENT_ALLOWED_TOOLS): ${deniedTools.join(', ')}`;
}

export function lastWords(ending: AgentResult): string {
  const { text, sandboxHints = [] } = ending;
  return paragraphs(
    denials(ending),
    ...sandboxHints,
    text ? folded('The agent’s last words', fenced(tail(text, LONGEST_QUOTE))) : 'The agent said nothing.',
  );
}

export function failedTests({ terms, evidence: { tests } }: Run): string {
  const command = tests?.inSetup ? tests.setup : terms.testCommand;
  return fenced(`$ ${command}\n${tail(tests?.output ?? '', LONGEST_QUOTE)}`, 'console');
}

/** What was tested, and how. */
export function testLine(run: Run): string {
  const { terms, evidence } = run;
  const { tests, commit = '' } = evidence;
  if (!terms.testCommand) return 'Tests: not run, since no command is set.';
  if (!tests) return `**Not finished.** The run ended early, so ${commit.slice(0, 8)} is not tested.`;
  const how = `in a new clone of ${commit.slice(0, 8)}${tests.setup ? `, after \`${tests.setup}\`` : ''}`;
  if (tests.passed) return `Tests: \`${terms.testCommand}\` passed. It ran ${how}.`;
  if (!tests.failingBase) return `**Not finished.** \`${terms.testCommand}\` fails ${how}.`;
  return paragraphs(
    `**Not verified.** \`${terms.testCommand}\` fails ${how}. It also fails on ${terms.base} at ${tests.failingBase.slice(0, 8)}, without these changes.`,
    folded('The output', failedTests(run)),
  );
}

const OBJECTIONS = {
  commit: {
    summary: 'A git hook refused to commit the changes that were left',
    remedy: 'Fix what it found, and commit them.',
  },
  'pre-push': { summary: 'The pre-push hook refused the commits', remedy: 'Fix what it found, and commit that.' },
  dropped: {
    summary: 'The rewritten branch lacks commits that someone else made',
    remedy: 'Put each of them back as a commit of its own, with `git cherry-pick`.',
  },
  markers: {
    summary: 'The commits hold conflict markers',
    remedy: 'Resolve the conflicts in these files, and amend the commits so that none of them holds a marker.',
  },
};

export function objectionText({
  by,
  output,
}: NonNullable<Evidence['objection']>): Record<'summary' | 'remedy' | 'output', string> {
  return { ...OBJECTIONS[by], output: output.trim() && fenced(tail(output, LONGEST_QUOTE)) };
}

export function fileList(files: string[]): string {
  const named = files.slice(0, MOST_NAMED_FILES).map((file) => `\`${file.replace(/[`\n]/g, '?')}\``);
  const rest = files.length - named.length;
  return named.join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}
