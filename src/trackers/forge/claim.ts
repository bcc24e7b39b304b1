import { aroundBlocks, closeFence, renderBlock } from '../../text/blocks.ts';
import { paragraphs, sentence } from '../../text/words.ts';
import type { Task, TaskState } from '../../workflow/task.ts';
import type { Claim, ClaimResult, LastWords } from '../tracker.ts';
import { placeAnswer } from './answers.ts';
import { outsiderEdit } from './approval.ts';
import { type Entry, readEvent } from './events.ts';
import { hasLabel, stateLabel } from './labels.ts';
import { isLive } from './ownership.ts';
import { eventPosts, keyOf } from './posts.ts';
import type { Repository } from './repository.ts';
import type { Issue } from './shapes.ts';
import { taskOf } from './task.ts';
import { freshThread, type Thread } from './thread.ts';
import { editComment, postOnce, removeState, setState } from './writes.ts';

const CLAIMABLE: Record<Claim['role'], TaskState[]> = { author: ['todo', 'paused', 'review'], reviewer: ['verifying'] };
const STATE_WHILE_CLAIMED: Record<Claim['role'], TaskState> = { author: 'running', reviewer: 'verifying' };
const GONE = 'it no longer exists';

/** Read, post, read back, and only then label. Any step may be the last before a crash, and is not done twice. */
export async function claimIssue(repo: Repository, number: number, task: Task, claim: Claim): Promise<ClaimResult> {
  const key = keyOf('claim', claim.op);
  const isListed = ({ posted, listed }: Thread) => listed.has(posted.get(key)?.id ?? 0);
  const before = await freshThread(repo, number, { events: 'now' });
  if (!before) return { won: false, reason: GONE };

  if (!before.posted.has(key)) {
    const reason = (await objectionTo(repo, before, claim, task.state)) ?? editOf(task, before.issue);
    if (reason) return { won: false, reason };
    repo.client.budget.keepReserve(true);
    const { op, round, role } = claim;
    const expires_at = repo.client.clock.toForge(claim.expiresAt);
    const event = { type: 'claim', worker: repo.worker, op, round, role, from: task.state, expires_at } as const;
    const summary = `${repo.worker} is ${role === 'author' ? 'working on' : 'having its reviewer check'} this.`;
    await postOnce(repo, before, eventPosts(event, repo.filter(summary)));
  }

  const after = await freshThread(repo, number, { events: 'now', comments: 'now' }, isListed);
  if (!after) return { won: false, reason: GONE };
  const from = after.entries.find(({ type, op }) => type === 'claim' && op === claim.op)?.from ?? task.state;
  const reason = isListed(after)
    ? await whyLost(repo, after, claim, from)
    : `${repo.forge.api.name} does not list the claim`;
  if (reason) {
    await giveUp(repo, after, claim, reason);
    return { won: false, reason };
  }
  await setState(repo, after.issue, STATE_WHILE_CLAIMED[claim.role]);
  return { won: true };
}

export async function isStillClaimed(repo: Repository, number: number, claim: Claim): Promise<boolean> {
  const thread = await freshThread(repo, number, { events: 'now' });
  if (!thread?.state || thread.round !== claim.round) return false;
  if (thread.ending) return thread.lease?.op === claim.op;
  return (
    thread.state === STATE_WHILE_CLAIMED[claim.role] &&
    ownClaim(thread, claim) !== undefined &&
    !rivalOf(repo, thread, claim)
  );
}

export async function abandonIssue(
  repo: Repository,
  number: number,
  claim: Claim,
  reason: string,
  words: LastWords = {},
): Promise<void> {
  const thread = await freshThread(repo, number);
  if (!thread) return;
  const answer = await placeAnswer(repo, thread, claim.op, words);
  await giveUp(repo, thread, claim, reason, paragraphs(answer, words.text && closeFence(repo.filter(words.text))));
  // Left beside the label that a person added, it would outlast that one, with no claim behind it.
  const isStoppedByPerson = thread.state === 'blocked' || thread.state === 'stuck';
  if (isStoppedByPerson)
    await removeState(repo, repo.issues.known(number) ?? thread.issue, STATE_WHILE_CLAIMED[claim.role]);
}

export async function renewLease(repo: Repository, number: number, until: string): Promise<void> {
  const thread = await freshThread(repo, number);
  const expiresAt = repo.client.clock.toForge(until);
  const lease = thread?.lease?.worker === repo.worker ? thread.lease : undefined;
  const comment = thread?.comments.find(({ id }) => id === lease?.commentId);
  if (!thread || !comment || lease?.expires_at === expiresAt) return;
  const block = renderBlock('event', { v: 1, ...readEvent(comment.body), expires_at: expiresAt });
  const around = aroundBlocks(comment.body, 'event');
  await editComment(repo, thread.issue, comment.id, around.length > 1 ? around.join(block) : block);
}

async function whyLost(repo: Repository, thread: Thread, claim: Claim, from: TaskState): Promise<string | undefined> {
  const own = ownClaim(thread, claim);
  if (thread.round !== claim.round) return 'it was queued again';
  if (!own) return thread.owner && thread.owner !== repo.worker ? `${thread.owner} has it` : 'the claim has ended';
  const hasWon =
    thread.state === 'running' && hasLabel(thread.issue.labels, stateLabel(STATE_WHILE_CLAIMED[claim.role]));
  if (hasWon && !rivalOf(repo, thread, claim)) return undefined;
  return isLive(own, repo.client.clock.now()) ? objectionTo(repo, thread, claim, from) : 'the claim has expired';
}

async function objectionTo(
  repo: Repository,
  thread: Thread,
  claim: Claim,
  from: TaskState,
): Promise<string | undefined> {
  const { state, owner } = thread;
  if (thread.round !== claim.round) return 'it was queued again';
  const rival = rivalOf(repo, thread, claim);
  if (rival) return `${rival.worker} claimed it first`;
  if (!state) return thread.issue.state === 'open' ? 'its state label was removed' : 'it was closed';
  if (state !== from || !CLAIMABLE[claim.role].includes(state)) return `it is ${state} now`;
  if (state !== 'todo' && owner !== repo.worker) return owner ? `it belongs to ${owner}` : 'it has no owner';
  const editor = await outsiderEdit(repo, thread);
  return editor && `${editor} edited it after it was approved`;
}

/** The run was planned from the task as it was listed, which may be minutes ago. */
function editOf(task: Task, issue: Issue): string | undefined {
  const gist = (one?: Task) => JSON.stringify([one?.title, one?.body, one?.kinds, one?.level]);
  return gist(task) === gist(taskOf(issue)) ? undefined : 'it has just been edited';
}

function ownClaim({ open }: Thread, claim: Claim): Entry | undefined {
  return open.find(({ op }) => op === claim.op);
}

/** Claims are told apart by op, never by login or worker: those may be shared. */
function rivalOf({ client }: Repository, { open }: Thread, claim: Claim): Entry | undefined {
  const earliest = open.find((entry) => isLive(entry, client.clock.now()));
  return earliest?.op === claim.op ? undefined : earliest;
}

async function giveUp(
  repo: Repository,
  thread: Thread,
  { op, round }: Claim,
  reason: string,
  text = '',
): Promise<void> {
  if (!thread.posted.has(keyOf('claim', op))) return;
  const summary = repo.filter(sentence(`${repo.worker} gives up its claim: ${reason}`));
  const event = { type: 'abandon', worker: repo.worker, op, round } as const;
  await postOnce(repo, thread, eventPosts(event, summary, text));
}
