import * as z from 'zod';
import { hasStatus } from './failure.ts';
import { answerPosts, keyIn } from './posts.ts';
import type { Repository } from './repository.ts';
import { Comment } from './shapes.ts';
import { freshThread } from './thread.ts';
import { inDoubt } from './writes.ts';

/** The thread is gone, the conversation is locked, or the token may not write there. */
const REFUSED = [403, 404, 410, 422];

const Posted = Comment.extend({ html_url: z.string() });

/** A pull request's conversation, or the inline thread that begins with the comment `thread`. */
export interface PullPlace {
  pull: number;
  thread?: number;
}

/** Posts a text once for each `op` and place, and returns its address; nothing if the forge refuses it. */
export async function postOnPull(
  repo: Repository,
  issue: number,
  { pull, thread }: PullPlace,
  op: string,
  text: string,
): Promise<string | undefined> {
  const notes = repo.notes(issue);
  const { postedOnPull, doubts } = notes.data;
  const list = `${repo.path}/${thread ? 'pulls' : 'issues'}/${pull}/comments`;
  const path = thread ? `${list}/${thread}/replies` : list;
  const posts = answerPosts([op, pull, thread].filter(Boolean).join('/'), repo.forge.defuseOnPull?.(text) ?? text);
  // This waits until a write that may have landed would be listed.
  if (posts.some(({ key }) => key in doubts)) await freshThread(repo, issue);
  try {
    for (const { key, body } of posts.filter((post) => !postedOnPull[post.key])) {
      const listed = await repo.client.all(repo.client.paged(`${list}`), Posted);
      const [earlier] = await repo.trust.among(listed.filter((comment) => keyIn(comment.body) === key));
      const send = () => repo.client.send({ method: 'POST', path, body: { body }, creates: true }, Posted);
      postedOnPull[key] = (earlier ?? (await inDoubt(notes, key, send)).data).html_url;
      notes.changed();
    }
  } catch (error) {
    if (hasStatus(error, ...REFUSED)) return undefined;
    throw error;
  }
  return postedOnPull[posts[0]?.key ?? ''];
}
