import { aroundBlocks } from '../../text/blocks.ts';
import type { History, TaskComment } from '../../workflow/history.ts';
import { outsiderEdit } from './approval.ts';
import { isByPerson, taskComments } from './comments.ts';
import { answeredByDispatcher, inheritedBranch, pullOfBranch } from './dispatcher-work.ts';
import { statesOf } from './labels.ts';
import { expiryOf } from './ownership.ts';
import { pullActivity } from './pull-activity.ts';
import { createdFrom, latestReport, proposalOf } from './reports.ts';
import type { Repository } from './repository.ts';
import { NO_ROUND, recordedIn, roundsOfGeneration } from './rounds.ts';
import type { Issue } from './shapes.ts';
import { labelEvents, type Thread, threadOf } from './thread.ts';

const RESTING = ['review', 'paused'] as const;

export async function historyOf(repo: Repository, issue: Issue): Promise<History> {
  let thread = await threadOf(repo, issue);
  // Editing a comment, or ticking a box in one, need not change its issue.
  const awaitsEdits = thread.state === 'review' && (thread.comments.some(isByPerson) || awaitsTicks(thread));
  if (awaitsEdits) thread = await threadOf(repo, issue, { comments: 'age' });
  const { entries, queueings, lease } = thread;
  const generation = roundsOfGeneration(queueings, entries);
  const inherited = inheritedBranch(thread, generation);
  const link =
    entries.findLast(({ pull, round }) => pull && generation.includes(round))?.pull ??
    (inherited && (await pullOfBranch(repo, issue, inherited.name, inherited.since)));
  const activity = link && (await pullActivity(repo, thread, link.number));
  const comments = inOrder([...taskComments(repo, thread), ...(activity?.comments ?? [])]);
  const report = latestReport(thread, generation);
  const claimant = thread.comments.find(({ id }) => id === lease?.commentId)?.user;
  const recorded = recordedIn(generation, entries);
  return {
    ...recorded,
    branch: recorded.branch ?? inherited?.name,
    answered: [...recorded.answered, ...answeredByDispatcher(thread, comments)],
    round: thread.round,
    generation: generation[0] ?? NO_ROUND,
    owner: thread.owner,
    lease: lease && {
      worker: lease.worker,
      op: lease.op,
      expiresAt: repo.client.clock.toLocal(expiryOf(lease)),
      login: claimant?.login,
    },
    blockedByCcloop: isBlockedByCcloop(thread),
    beneathBlock:
      thread.state === 'blocked' ? RESTING.find((state) => statesOf(issue.labels).includes(state)) : undefined,
    unapprovedBy: await outsiderEdit(repo, thread),
    pull: activity?.pull,
    comments: inOrder([...comments, ...findingsIn(thread, generation)]),
    ownNames: ownNamesIn(repo, thread),
    untrusted: thread.untrusted + (activity?.untrusted ?? 0),
    report: report?.markdown,
    proposal: report && (await proposalOf(repo, thread, report, comments)),
    timeline: inOrder([
      ...queueings.map(({ at }) => ({ at, text: 'Queued.' })),
      ...entries.map(({ at, summary }) => ({ at, text: summary })),
    ]),
  };
}

function ownNamesIn({ worker }: Repository, { entries, comments }: Thread): string[] {
  const own = entries.findLast((entry) => entry.type === 'claim' && entry.worker === worker);
  const login = comments.find(({ id }) => id === own?.commentId)?.user?.login;
  return login ? [worker, login] : [worker];
}

function awaitsTicks(thread: Thread): boolean {
  const report = latestReport(thread, roundsOfGeneration(thread.queueings, thread.entries));
  return report !== undefined && createdFrom(thread, report).length < report.followUps.length;
}

/** A failed review's findings are feedback like any other. */
function findingsIn({ entries, comments }: Thread, generation: string[]): TaskComment[] {
  return entries
    .filter(({ cause, round }) => cause === 'rejected' && generation.includes(round))
    .map(({ commentId, worker, at, summary }) => {
      const [, findings = ''] = aroundBlocks(comments.find(({ id }) => id === commentId)?.body ?? '', 'event');
      return {
        id: `findings:${commentId}`,
        source: 'findings',
        author: `the reviewer of ${worker}`,
        at,
        text: findings.trim() || summary,
      };
    });
}

/** A second `ai-blocked` in the round is a person's, because ccloop lifts its own by starting a new round. */
function isBlockedByCcloop({ state, entries, events, round }: Thread): boolean {
  const blockings = labelEvents(events, 'blocked').filter(
    ({ event, id }) => event === 'labeled' && Number(id) > Number(round),
  );
  return (
    state === 'blocked' &&
    blockings.length <= 1 &&
    entries.some((entry) => entry.cause === 'blocked' && entry.round === round)
  );
}

function inOrder<T extends { at: string }>(items: T[]): T[] {
  return items.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}
