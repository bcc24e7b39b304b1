import { isAbsolute, join } from 'node:path';
import type { Site } from '../../instances/context.ts';
import { readText } from '../../storage/files.ts';
import { counted, head, paragraphs } from '../../text/words.ts';
import { feedbackOf } from '../../workflow/feedback.ts';
import type { History } from '../../workflow/history.ts';
import type { Memory } from '../../workflow/local-state.ts';
import { withheldLine } from '../../workflow/result-text.ts';
import type { Run } from '../../workflow/run.ts';
import type { Task } from '../../workflow/task.ts';
import { FEEDBACK, GROUND_RULES, INSTRUCTIONS } from './instructions.ts';
import type { PromptContext } from './references.ts';
import { quoted, quotedRemark, section, taskSection } from './sections.ts';

const MOST_EARLIER_REMARKS = 40;
const LONGEST_EARLIER_REPORT = 30_000;

export interface Material {
  task: Task;
  history: History;
  memory: Memory;
  context: PromptContext;
}

/** Always whole, also on a resume, so that it serves a new conversation when the old one is gone. */
export async function authorPrompt(site: Site, run: Run, material: Material): Promise<string> {
  const { task, history, context } = material;
  const feedback = run.from === 'todo' ? [] : feedbackOf(history, site.rules.fixFailingChecks);
  const earlier = history.remarks.filter((remark) => !feedback.includes(remark) && remark.source !== 'checks');
  const leftOut = history.untrusted > 0 ? `Left out, as untrusted: ${counted(history.untrusted, 'comment')}.` : '';
  return paragraphs(
    section('How to work', GROUND_RULES, INSTRUCTIONS[run.kind]),
    section('This project’s guidance', ...guidance(site, run), await appendedFile(site)),
    taskSection(task),
    section('Comments', ...earlier.slice(-MOST_EARLIER_REMARKS).map(quotedRemark), leftOut),
    section('References', ...context.references),
    section('Attachments', ...context.attachments),
    section('What went before', ...(await pastOf(site, run, material))),
    section(
      'Feedback',
      run.trigger === 'task' ? '' : FEEDBACK[run.kind === 'code' ? 'code' : 'report'],
      ...feedback.map(quotedRemark),
    ),
  );
}

function guidance({ settings }: Site, run: Run): (string | undefined)[] {
  const forCode = [
    ['Commits', settings.COMMIT_GUIDANCE],
    ['The pull request’s title', settings.PR_TITLE_GUIDANCE],
    ['The pull request’s body', settings.PR_BODY_GUIDANCE],
    ['This must pass on your last commit', run.terms.testCommand],
  ].flatMap(([topic, text]) => (text && run.kind === 'code' ? [`${topic}: ${text}`] : []));
  return [...forCode, settings.PROMPT_APPEND_TEXT];
}

/** Like the policy, the file comes from the default branch if it is there, and never from a task's folder. */
async function appendedFile({ settings, workspace, log }: Site): Promise<string | undefined> {
  const file = settings.PROMPT_APPEND_FILE;
  if (!file) return undefined;
  const text = isAbsolute(file)
    ? readText(file)
    : ((await workspace.readOnDefaultBranch(file)) ?? readText(join(settings.WORKDIR, file)));
  if (text === undefined) log('warn', `PROMPT_APPEND_FILE names ${file}, which does not exist.`);
  return text;
}

async function pastOf(
  { workspace, hide }: Site,
  run: Run,
  { history, memory }: Material,
): Promise<(string | undefined)[]> {
  const continues = run.branch !== undefined && run.branch === memory.branch;
  const commits = continues && run.place ? await workspace.commits(run.terms.base, run.place.commit) : [];
  const briefed = history.remarks.some(({ source, text }) => source === 'findings' && memory.briefing?.includes(text));
  return [
    commits.length > 0
      ? `The branch already has these commits:\n${commits.map((line) => `- ${hide(line)}`).join('\n')}`
      : '',
    memory.backup && 'The uncommitted changes in the checkout are from your last run.',
    history.report && quoted('report', 'Your report', head(history.report, LONGEST_EARLIER_REPORT)),
    briefed ? 'An independent reviewer failed your work. Mend what it found.' : memory.briefing,
    ...(memory.withheld ?? []).map(withheldLine),
  ];
}
