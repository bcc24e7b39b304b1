import { extractText } from '../../attachments/extract.ts';
import { head, paragraphs, tail } from '../../text/words.ts';
import type { Attachment, FailedJob, Reference } from '../../trackers/tracker.ts';
import type { Task } from '../../workflow/task.ts';
import type { ActiveRun } from '../active-run.ts';
import { quoted } from './sections.ts';
import { summarise } from './summaries.ts';

const LATEST_COMMENTS = 3;
const LONGEST_COMMENT = 1500;
const LONGEST_EXTRACT = 20_000;
const LONGEST_ANNOTATIONS = 4000;
const LONGEST_LOG = 8000;

/** What a task points at, ready for the prompt. */
export interface TaskReferences {
  tasks: string[];
  attachments: string[];
  failedJobs: string[];
}

export async function readReferences(active: ActiveRun, task: Task): Promise<TaskReferences> {
  const found = await active.context.tracker.context(task, active.folder('attachments'));
  const summaries = await summarise(active, found.references);
  const attachments = [];
  for (const attachment of found.attachments) attachments.push(await describeAttachment(active, attachment));
  const failedJobs = (found.failedJobs ?? []).map((job) => describeJob(active, job));
  return {
    attachments,
    failedJobs,
    tasks: found.references.map((one, index) => describeReference(one, summaries[index])),
  };
}

function describeReference(reference: Reference, summary: string | undefined): string {
  const { ref, title, state, labels, comments, attachmentUrls } = reference;
  const latest = comments
    .slice(-LATEST_COMMENTS)
    .map(({ author, text }) => `${author}: ${head(text, LONGEST_COMMENT)}`);
  const text = paragraphs(
    summary,
    latest.length > 0 ? paragraphs('Latest comments:', ...latest) : '',
    attachmentUrls.length > 0 ? `Attachments: ${attachmentUrls.join(' ')}` : '',
  );
  return quoted('reference', `${ref}: ${title} (${[state, ...labels].join(', ')})`, text);
}

/** Secrets are hidden before the cut, which could leave half of one unrecognisable. */
function describeJob({ context: { hide } }: ActiveRun, { name, annotations, log }: FailedJob): string {
  const text = paragraphs(head(hide(annotations), LONGEST_ANNOTATIONS), tail(hide(log), LONGEST_LOG));
  return quoted('check', `${name}: its annotations, and the end of its log`, text);
}

async function describeAttachment(active: ActiveRun, attachment: Attachment): Promise<string> {
  const problem = (text: string): string => {
    active.log('warn', text);
    return text;
  };
  if ('failure' in attachment) return problem(`${attachment.url} could not be fetched: ${attachment.failure}`);
  const saved = `${attachment.url} is saved as ${attachment.path}`;
  const extract = await extractText(attachment.path, active.context.env);
  if ('failure' in extract) return problem(`${saved}, but no text could be read from it: ${extract.failure}`);
  return quoted('attachment', `${saved} (${extract.type})`, head(extract.text, LONGEST_EXTRACT));
}
