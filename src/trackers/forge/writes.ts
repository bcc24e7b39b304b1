import * as z from 'zod';
import { STATES, type TaskState } from '../../workflow/task.ts';
import { RateLimited } from './budget.ts';
import { ForgeError, unless } from './failure.ts';
import { updated } from './issues.ts';
import { hasLabel, sameLabel, stateLabel } from './labels.ts';
import type { Notes } from './notes.ts';
import type { Post } from './posts.ts';
import type { Repository } from './repository.ts';
import { Comment, contentOf, type Issue } from './shapes.ts';
import { pathOf, type Thread } from './thread.ts';

/** Posts those of the comments that a fresh thread does not hold yet. */
export async function postOnce(repo: Repository, { issue, posted }: Thread, posts: Post[]): Promise<void> {
  const notes = repo.notes(issue.number);
  const path = `${repo.path}/issues/${issue.number}/comments`;
  for (const { key, body } of posts.filter((post) => !posted.has(post.key))) {
    const { data: comment, at } = await inDoubt(notes, key, () =>
      repo.client.send({ method: 'POST', path, body: { body }, creates: true }, Comment),
    );
    repo.trust.learnSelf(comment.user);
    notes.data.written.push({ comment, at: Date.now(), edited: false });
    wrote(repo, issue, at, ({ comments }) => ({ comments: comments + 1, updated_at: comment.created_at }));
  }
}

export async function editComment(repo: Repository, issue: Issue, id: number, body: string): Promise<void> {
  const path = `${repo.path}/issues/comments/${id}`;
  const { data: comment, at } = await repo.client.send({ method: 'PATCH', path, body: { body } }, Comment);
  const { data } = repo.notes(issue.number);
  data.written = [
    ...data.written.filter((write) => write.comment.id !== id),
    { comment, at: Date.now(), edited: true },
  ];
  wrote(repo, issue, at, () => ({}));
}

/** Adds before it removes, so that a crash never leaves the issue in no state. Other labels are never touched. */
export async function setState(repo: Repository, issue: Issue, state: TaskState): Promise<void> {
  if (!hasLabel(issue.labels, stateLabel(state))) await addLabel(repo, issue, stateLabel(state));
  for (const other of STATES) if (other !== state) await removeState(repo, issue, other);
}

export async function addLabel(repo: Repository, issue: Issue, label: string): Promise<void> {
  if (label === stateLabel('todo')) repo.notes(issue.number).reads.forget(pathOf(repo, issue, 'events'));
  const path = `${repo.path}/issues/${issue.number}/labels`;
  const { at } = await repo.client.send(
    { method: 'POST', path, body: { labels: await repo.forge.labels.toAdd(repo, [label]) } },
    z.array(z.unknown()),
  );
  wrote(repo, issue, at, ({ labels }) => ({ labels: hasLabel(labels, label) ? labels : [...labels, label] }));
}

export function removeState(repo: Repository, issue: Issue, state: TaskState): Promise<void> {
  return removeLabel(repo, issue, stateLabel(state));
}

export async function removeLabel(repo: Repository, issue: Issue, unwanted: string): Promise<void> {
  for (const label of issue.labels.filter((name) => sameLabel(name, unwanted))) {
    let at = 0;
    for (const id of await repo.forge.labels.toRemove(repo, issue.number, label)) {
      const path = `${repo.path}/issues/${issue.number}/labels/${encodeURIComponent(id)}`;
      at = (await unless([404], repo.client.send({ method: 'DELETE', path }, z.unknown())))?.at ?? at;
    }
    wrote(repo, issue, at, ({ labels }) => ({ labels: labels.filter((name) => name !== label) }));
  }
}

/** Keeps a note on disk for as long as nobody knows whether the write landed. */
export async function inDoubt<T>(notes: Notes, key: string, write: () => Promise<T>): Promise<T> {
  const { doubts } = notes.data;
  doubts[key] = Date.now();
  notes.changed();
  notes.save();
  try {
    const reply = await write();
    delete doubts[key];
    return reply;
  } catch (error) {
    if (error instanceof RateLimited || (error instanceof ForgeError && !error.doubtful)) delete doubts[key];
    else doubts[key] = Date.now();
    throw error;
  } finally {
    notes.changed();
  }
}

/** We know what our own write did, so neither the issue nor its thread has to be read again for it. */
function wrote(repo: Repository, issue: Issue, at: number, change: (before: Issue) => Partial<Issue>): void {
  const before = repo.issues.known(issue.number) ?? issue;
  const after = { ...before, ...change(before) };
  const notes = repo.notes(issue.number);
  const { seen } = notes.data;
  if (seen?.content === contentOf(before) && updated(before) <= seen.asOf) {
    notes.data.seen = { ...seen, content: contentOf(after), asOf: Math.max(at, updated(after), seen.asOf) };
  }
  notes.changed();
  repo.issues.wrote(after, at);
}
