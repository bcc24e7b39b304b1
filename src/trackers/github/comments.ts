import { withoutBlocks } from '../../text/blocks.ts';
import type { TaskComment } from '../../workflow/history.ts';
import { isOwnVoice } from './posts.ts';
import { type Comment, isBot } from './shapes.ts';
import type { Thread } from './thread.ts';

/** The operator's reply counts even where ccloop posts as an app. */
export function isTaskComment({ user, body }: Pick<Comment, 'user' | 'body'>): boolean {
  return body.trim() !== '' && !isOwnVoice(body) && (!isBot(user) || withoutBlocks(body, 'reply') !== body.trim());
}

export function taskCommentOf(source: TaskComment['source'], { id, user, body, created_at: at }: Comment): TaskComment {
  return { id: `${source}:${id}`, source, author: user?.login ?? 'ghost', at, text: withoutBlocks(body, 'reply') };
}

/** What trusted people said on the issue itself. A report that the agent posted is ccloop's own. */
export function taskComments({ comments, entries }: Thread): Comment[] {
  const reports = new Set(entries.map((entry) => entry.report_in));
  return comments.filter((comment) => isTaskComment(comment) && !reports.has(comment.id));
}
