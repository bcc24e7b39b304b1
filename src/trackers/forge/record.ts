import { closeFence, renderBlock } from '../../text/blocks.ts';
import type { Change } from '../../workflow/change.ts';
import { placeAnswer } from './answers.ts';
import { waiverOf } from './blockers.ts';
import { type Entry, eventOf, isChange, queues } from './events.ts';
import { hasLabel, stateLabel, statesOf } from './labels.ts';
import { isLive } from './ownership.ts';
import { BODY_LIMIT, eventPosts, type Post } from './posts.ts';
import { followUpsBlock, postedByAgent } from './reports.ts';
import type { Repository } from './repository.ts';
import { freshThread, type Thread } from './thread.ts';
import { addLabel, postOnce, removeState, setState } from './writes.ts';

/** Any worker may make these changes, so two may decide on the same one at once. */
const ANYONES: Change['cause'][] = ['blocked', 'unblocked', 'expired', 'refused'];

/** The comment first, then the labels. Repeated, it does whichever part is still missing. */
export async function recordChange(repo: Repository, number: number, change: Change): Promise<'recorded' | 'void'> {
  // A renewal is an edit, and so is invisible in the issue; so is an `ai-todo` that was taken off and put back.
  let thread = await freshThread(repo, number, {
    comments: change.cause === 'expired' ? 'now' : undefined,
    events: change.from === 'todo' || change.to === 'todo' ? 'now' : undefined,
  });
  if (!thread) return 'void';

  let entry = landed(thread, change);
  if (!entry && hasMovedOn(thread, change, repo.client.clock.now())) return 'void';
  if (!entry || entry.op === change.op) await postOnce(repo, thread, await postsOf(repo, thread, change));
  if (!entry && ANYONES.includes(change.cause)) {
    thread = (await freshThread(repo, number, { events: 'now' })) ?? thread;
    entry = landed(thread, change);
  }
  if (!entry || awaitsLabels(thread, entry)) await moveLabels(repo, thread, change);
  return 'recorded';
}

function landed({ entries, state, round }: Thread, change: Change): Entry | undefined {
  const changes = entries.filter(isChange);
  const last = changes.at(-1);
  const isTwin =
    last?.cause === change.cause && last.round === change.round && last.from === change.from && last.to === change.to;
  const isUnfinished =
    isTwin && ANYONES.includes(change.cause) && round === change.round && state === change.from && state !== change.to;
  return changes.find(({ op }) => op === change.op) ?? (isUnfinished ? last : undefined);
}

function hasMovedOn({ state, round, issue, lease }: Thread, change: Change, now: number): boolean {
  if (change.cause === 'expired' && lease && isLive(lease, now)) return true;
  const isUnlisted = !state && issue.state === 'open' && !issue.pull_request;
  return round !== change.round || (state !== change.from && !(isUnlisted && change.cause === 'reopen'));
}

/** Whether the labels are still where the entry found them, or halfway, with nothing else having happened since. */
function awaitsLabels(thread: Thread, entry: Entry): boolean {
  const states = statesOf(thread.issue.labels);
  const isRival = (other: Entry) => other.commentId > entry.commentId && other.cause !== entry.cause;
  const isOvertaken = [...thread.entries.filter(isChange), ...thread.open].some(isRival);
  if (isOvertaken || thread.issue.state !== 'open') return false;
  if (!states.every((state) => state === entry.from || state === entry.to)) return false;
  if (thread.round !== entry.round) return queues(entry) && states.includes('todo');
  return states.length > 0 || entry.cause === 'reopen';
}

async function moveLabels(repo: Repository, { issue, round, state }: Thread, change: Change): Promise<void> {
  if (queues(change) && state === change.from && round === change.round && hasLabel(issue.labels, stateLabel('todo'))) {
    // Only a new label event starts a new round.
    await removeState(repo, issue, 'todo');
    await addLabel(repo, issue, stateLabel('todo'));
  }
  await setState(repo, repo.issues.known(issue.number) ?? issue, change.to);
}

async function postsOf(repo: Repository, thread: Thread, change: Change): Promise<Post[]> {
  const { op, report, text, followUps = [] } = change;
  const reportIn = report ? postedByAgent(thread, report, op) : undefined;
  const sections = [
    await placeAnswer(repo, thread, op, change),
    text && closeFence(repo.filter(text)),
    report && !reportIn && `${renderBlock('report', {})}\n\n${closeFence(repo.filter(report))}`,
    followUps.length > 0 && followUpsBlock(followUps, repo.filter, BODY_LIMIT / 2),
  ];
  const waived = change.cause === 'waive' ? await waiverOf(repo, thread.issue) : undefined;
  const work = change.work?.headline ? { ...change.work, headline: repo.filter(change.work.headline) } : change.work;
  const holdUntil = change.holdUntil && repo.client.clock.toForge(change.holdUntil);
  const event = { ...eventOf({ ...change, work, holdUntil }, repo.worker), op, report_in: reportIn, waived };
  return eventPosts(event, repo.filter(change.summary), sections.filter(Boolean).join('\n\n'));
}
