import { head, paragraphs } from '../../text/words.ts';
import type { Task } from '../../workflow/task.ts';
import { groundRules } from './instructions.ts';
import { quoted, section, taskSection } from './sections.ts';

const LONGEST_WORK = 200_000;

const REVIEW = `You are an independent reviewer. Another agent did the task below. Decide whether its work does what the task and its acceptance criteria ask. You are in a throw-away checkout of that work: read it and run what you need; nothing that you change is kept.

Your last message gives your findings, each concrete enough to act on. Fail the work only for a real defect or an unmet requirement. End with exactly one of these lines:

VERDICT: PASS
VERDICT: FAIL`;

export function reviewerPrompt(task: Task, work: { diff: string } | { report: string }): string {
  const [about, text] = 'diff' in work ? ['The diff', work.diff] : ['The report', work.report];
  const cut = text.length > LONGEST_WORK ? 'It is cut short here; the checkout has the rest.' : '';
  return paragraphs(
    section('How to work', groundRules(false), REVIEW),
    taskSection(task),
    section('The work', quoted('work', about, head(text, LONGEST_WORK)), cut),
  );
}
