import { restoreMentions } from '../../secrets/outbound.ts';
import { head, paragraphs } from '../../text/words.ts';
import type { TaskComment } from '../../workflow/history.ts';
import type { Task } from '../../workflow/task.ts';

const LONGEST_COMMENT = 16_000;

/** Nothing, if there is nothing to put under the heading. */
export function section(heading: string, ...parts: (string | undefined)[]): string {
  const body = paragraphs(...parts);
  return body && `# ${heading}\n\n${body}`;
}

/** Sets people's text apart from ccloop's, in a tag that the text cannot close. */
export function quoted(tag: string, about: string, text: string): string {
  return `<${tag}>\n${about}\n\n${restoreMentions(text).trim().replaceAll(`</${tag}>`, `<\\/${tag}>`)}\n</${tag}>`;
}

export function taskSection(task: Task): string {
  return section('The task', quoted('task', `${task.ref}: ${task.title}`, task.body));
}

export function quotedComment({ source, author, at, location, text }: Omit<TaskComment, 'id'>): string {
  return quoted(
    'comment',
    `${source} by ${author}, ${at}${location ? `, on ${location}` : ''}`,
    head(text, LONGEST_COMMENT),
  );
}
