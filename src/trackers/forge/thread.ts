import { setTimeout as sleep } from 'node:timers/promises';
import type { TaskState } from '../../workflow/task.ts';
import { type Entry, queues, readEvent } from './events.ts';
import { LONGEST_LAG, updated } from './issues.ts';
import { isQueuedAndBlocked, sameLabel, stateLabel, stateOf, statesOf } from './labels.ts';
import { type Ownership, ownershipOf, unnamedOp } from './ownership.ts';
import { keyIn } from './posts.ts';
import type { Freshness } from './reads.ts';
import type { Repository } from './repository.ts';
import { NO_ROUND, type Queueing, roundAt } from './rounds.ts';
import { Comment, contentOf, type Issue, IssueEvent, isBot } from './shapes.ts';

/** One issue with its comments and events. */
export interface Thread extends Ownership {
  issue: Issue;
  /** None, if it is closed or in no state. */
  state?: TaskState;
  round: string;
  queueings: Queueing[];
  events: IssueEvent[];
  /** Trusted comments, our own latest writes included. */
  comments: Comment[];
  untrusted: number;
  entries: Entry[];
  /** ccloop's own comments by their keys. */
  posted: Map<string, Comment>;
  /** The ids of the comments that the forge itself lists. */
  listed: Set<number>;
  /** Whether the issue shows that its comments or events are not all here yet. */
  lags: boolean;
  readAt: number;
}

export interface Rereading {
  comments?: Freshness['again'];
  events?: Freshness['again'];
}

/** Costs no request while the issue is the one that was last seen, or that our own writes made of it. */
export async function threadOf(
  repo: Repository,
  issue: Issue,
  again: Rereading = {},
  { forWrite = false } = {},
): Promise<Thread> {
  const notes = repo.notes(issue.number);
  const { seen } = notes.data;
  const current = seen?.content === contentOf(issue) && updated(issue) <= seen.asOf ? seen : undefined;
  const readAt = current?.readAt ?? Date.now();
  const [commentsPath, eventsPath] = [pathOf(repo, issue, 'comments'), pathOf(repo, issue, 'events')];
  if (!current && issue.comments === 0) notes.reads.seed(commentsPath, []);
  const events = await notes.reads.list(eventsPath, IssueEvent, { again: current ? again.events : 'now' });
  const listed = await notes.reads.list(commentsPath, Comment, {
    again: current || issue.comments === 0 ? again.comments : 'now',
  });

  const all = withOwnWrites(repo, issue, listed);
  const said = all.filter(({ user, body }) => !isBot(user) || repo.trust.isNamed(user) || keyIn(body));
  // Only ccloop's own kind of comment decides a write, so a crowd of people cannot make publishing costly.
  await repo.trust.among(forWrite ? said.filter(({ body }) => keyIn(body)) : said, readAt);
  const comments = said.filter(({ user }) => repo.trust.wasLastTrusted(user));
  const todoEvents = labelEvents(events, 'todo');
  const queueings = todoEvents.filter(({ event }) => event === 'labeled').map(({ id, created_at: at }) => ({ id, at }));
  const round = queueings.at(-1)?.id ?? NO_ROUND;
  const { entries, posted } = ownComments(comments, queueings);
  const ofRound = entries.filter((entry) => entry.round === round);
  const state = issue.state === 'open' && !issue.pull_request ? stateIn(issue, events) : undefined;

  const lacksRound = state === 'todo' && (todoEvents.at(-1)?.event !== 'labeled' || ofRound.some(queues));
  const lags = (lacksRound || all.length < issue.comments) && Date.now() - updated(issue) < LONGEST_LAG;
  if (!current || lags) {
    notes.data.seen = lags ? undefined : { content: contentOf(issue), asOf: updated(issue), readAt };
    notes.changed();
  }
  return {
    ...ownershipOf(ofRound, statesOf(issue.labels), repo.client.clock.now()),
    ...{ issue, state, round, queueings, events, comments, entries, posted, lags, readAt },
    untrusted: all.filter((comment) => !isBot(comment.user) && !comments.includes(comment)).length,
    listed: new Set(listed.map(({ id }) => id)),
  };
}

/**
 * The thread as it is this moment, to decide a write by; nothing if the issue is gone. For as long as the forge may lag,
 * it waits for whatever is known to be missing, for writes that may have landed, and for `awaited`.
 */
export async function freshThread(
  repo: Repository,
  number: number,
  again: Rereading = {},
  awaited = (_: Thread) => true,
): Promise<Thread | undefined> {
  const notes = repo.notes(number);
  const { doubts } = notes.data;
  const start = Date.now();
  for (let pause = 25; ; pause = Math.min(pause * 2, repo.lagMs / 4)) {
    const askedAt = Date.now();
    const issue = await repo.issues.read(number);
    if (!issue) return undefined;
    const thread = await threadOf(repo, issue, Object.keys(doubts).length > 0 ? { ...again, comments: 'now' } : again, {
      forWrite: true,
    });
    for (const [key, sentAt] of Object.entries(doubts)) {
      const isLost = askedAt > sentAt + repo.lagMs && thread.listed.size + notes.data.written.length >= issue.comments;
      if (thread.posted.has(key) || isLost || askedAt > sentAt + LONGEST_LAG) delete doubts[key];
    }
    const isSure = Object.keys(doubts).length === 0;
    if (isSure && !thread.lags && awaited(thread)) return thread;
    if (askedAt > start + repo.lagMs) {
      if (isSure) return thread;
      throw new Error(
        `${repo.forge.api.name} does not show yet whether a comment on #${number} landed. ccloop will look again.`,
      );
    }
    await sleep(pause);
  }
}

export function pathOf(repo: Repository, issue: Pick<Issue, 'number'>, list: 'comments' | 'events'): string {
  return repo.client.paged(
    `${repo.path}/issues/${issue.number}/${list === 'events' ? repo.forge.routes.events : list}`,
  );
}

export function labelEvents(events: IssueEvent[], state: TaskState): IssueEvent[] {
  return events
    .filter(({ label }) => label && sameLabel(label, stateLabel(state)))
    .sort((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }));
}

function stateIn({ labels }: Issue, events: IssueEvent[]): TaskState | undefined {
  if (!isQueuedAndBlocked(labels)) return stateOf(labels);
  const [queued, blocked] = [labelEvents(events, 'todo').at(-1), labelEvents(events, 'blocked').at(-1)];
  return queued?.event === 'labeled' && Number(blocked?.id) > Number(queued.id) ? 'blocked' : 'todo';
}

function withOwnWrites(repo: Repository, issue: Issue, listed: Comment[]): Comment[] {
  const { data } = repo.notes(issue.number);
  const readAt = data.answers[pathOf(repo, issue, 'comments')]?.askedAt ?? 0;
  const byId = new Map(listed.map((comment) => [comment.id, comment]));
  data.written = data.written.filter(({ comment, at, edited }) => {
    const shown = byId.get(comment.id);
    return readAt < at + LONGEST_LAG && (!shown || (edited && shown.body !== comment.body));
  });
  for (const { comment } of data.written) byId.set(comment.id, comment);
  return [...byId.values()].sort((a, b) => a.id - b.id);
}

function ownComments(comments: Comment[], queueings: Queueing[]): Pick<Thread, 'entries' | 'posted'> {
  const entries: Entry[] = [];
  const posted = new Map<string, Comment>();
  for (const comment of comments) {
    const { id: commentId, body, created_at: at } = comment;
    const event = readEvent(body);
    const key = keyIn(body, event);
    if (key === undefined || (posted.has(key) && (!event || event.op))) continue;
    posted.set(key, comment);
    if (!event) continue;
    const summary = /^\s*[{<]/.test(body) ? `${event.type} by ${event.worker}` : (body.split('\n', 1)[0] ?? '');
    const { op = unnamedOp(commentId), round = roundAt(queueings, at) } = event;
    entries.push({ ...event, op, round, commentId, at, summary });
  }
  return { entries, posted };
}
