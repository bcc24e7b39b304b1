import { withoutBlocks } from '../../text/blocks.ts';
import type { TaskComment } from '../../workflow/history.ts';
import { isOwnVoice } from './posts.ts';
import type { Repository } from './repository.ts';
import { type Comment, isBot } from './shapes.ts';
import type { Thread } from './thread.ts';

type Said = Pick<Comment, 'user' | 'body'>;

/** The operator's reply counts even where ccloop posts as an app. */
export function isByPerson({ user, body }: Said): boolean {
  return hasOwnWords(body) && (!isBot(user) || withoutBlocks(body, 'reply') !== body.trim());
}

export function isTaskComment(repo: Repository, said: Said): boolean {
  return isByPerson(said) || (repo.trust.isNamed(said.user) && hasOwnWords(said.body));
}

export function taskCommentOf(source: TaskComment['source'], comment: Comment): TaskComment {
  const { id, user, body, created_at: at } = comment;
  const said = { id: `${source}:${id}`, source, author: user?.login ?? 'ghost', at };
  // Review bots keep pages of their own state in HTML comments.
  return isByPerson(comment)
    ? { ...said, text: withoutBlocks(body, 'reply') }
    : { ...said, text: body.replace(/<!--[\s\S]*?(?:-->|$)/g, '').trim(), byBot: true };
}

/** What trusted people and bots said on the issue itself. A report that the agent posted is ccloop's own. */
export function taskComments(repo: Repository, { comments, entries }: Thread): TaskComment[] {
  const reports = new Set(entries.map((entry) => entry.report_in));
  return comments
    .filter((comment) => isTaskComment(repo, comment) && !reports.has(comment.id))
    .map((comment) => taskCommentOf('comment', comment));
}

function hasOwnWords(body: string): boolean {
  return body.trim() !== '' && !isOwnVoice(body);
}
