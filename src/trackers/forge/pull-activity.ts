import type * as z from 'zod';
import type { History, PullStatus, TaskComment } from '../../workflow/history.ts';
import { isStackBranch } from '../../workflow/stack.ts';
import type { PullRequest } from '../../workflow/task.ts';
import { checksOf } from './checks.ts';
import { isByPerson, isTaskComment, taskCommentOf } from './comments.ts';
import { markOf } from './issues.ts';
import type { Freshness } from './reads.ts';
import type { Repository } from './repository.ts';
import { Comment, InlineComment, IssueEvent, isBot, Pull, Review } from './shapes.ts';
import { pathOf, type Thread } from './thread.ts';

type Activity = Pick<History, 'pull' | 'comments' | 'untrusted'>;

const VERDICTS = ['APPROVED', 'CHANGES_REQUESTED', 'DISMISSED'];

/** A task's pull request and what was said on it. It is read again when the list of issues shows that it changed. */
export async function pullActivity(repo: Repository, thread: Thread, number: number): Promise<Activity | undefined> {
  const { reads } = repo.notes(thread.issue.number);
  const paths = pullPaths(repo, number);
  const freshness = freshnessOf(repo, number);
  const found = await readPull(repo, thread.issue.number, number);
  if (!found) return undefined;

  const read = <T extends Pick<Comment, 'user' | 'body'>>(path: string, item: z.ZodType<T>): Promise<T[]> => {
    // An edit need not change the pull request, so a list with a person's words in it is polled.
    const awaitsEdits = thread.state === 'review' && reads.remembered(path, item).some(isByPerson);
    return reads.list(path, item, awaitsEdits ? { ...freshness, again: 'age' } : freshness);
  };
  const reviews = await read(paths.reviews, Review);
  const inline: InlineComment[] = [];
  for (const path of repo.forge.inlinePaths(repo, number, reviews)) inline.push(...(await read(path, InlineComment)));
  const said = [
    ...(await read(paths.comments, Comment)).map((comment) => ({
      ...comment,
      taskComment: taskCommentOf('comment', comment),
    })),
    ...reviews.flatMap(({ submitted_at, state, ...review }) => {
      if (!submitted_at || state === 'DISMISSED') return [];
      const taskComment = taskCommentOf('review', { ...review, created_at: submitted_at });
      return { ...review, taskComment: { ...taskComment, approves: state === 'APPROVED' } };
    }),
    ...inline.map((comment) => {
      const location = [comment.path, comment.line ?? comment.original_line].filter(Boolean).join(':');
      return { ...comment, taskComment: { ...taskCommentOf('inline', comment), location } };
    }),
  ].filter((comment) => isTaskComment(repo, comment));
  const asOf = Math.max(thread.readAt, Date.parse(found.updated_at));
  const comments: TaskComment[] = (await repo.trust.among(said, asOf)).map(({ taskComment }) => taskComment);
  const verdicts = reviews.filter(({ state, user }) => VERDICTS.includes(state) && !isBot(user));
  const review = reviewOf(await repo.trust.among(verdicts, asOf));
  const { checks, failure } = await checksOf(repo, thread, found);
  return {
    pull: { ...pullRequestOf(found), checks, review, lostBase: await hasLostBase(repo, thread.issue.number, found) },
    comments: failure ? [...comments, failure] : comments,
    untrusted: said.length - comments.length,
  };
}

export async function readPull(repo: Repository, issue: number, number: number): Promise<Pull | undefined> {
  const freshness = { ...freshnessOf(repo, number), absent: [404, 410] };
  return (await repo.notes(issue).reads.pages(pullPaths(repo, number).pull, Pull, freshness))[0];
}

/** Deleting a merged parent's branch, as `gh pr merge --delete-branch` does, closes the pull requests that aim at it. */
export async function hasLostBase(repo: Repository, issue: number, pull: Pull): Promise<true | undefined> {
  if (pull.state === 'open' || pull.merged_at || !isStackBranch(pull.base.ref)) return undefined;
  const path = pathOf(repo, pull, 'events');
  const events = await repo.notes(issue).reads.list(path, IssueEvent, freshnessOf(repo, pull.number));
  return (
    events.findLast(({ event }) => event === 'base_ref_deleted' || event === 'reopened')?.event ===
      'base_ref_deleted' || undefined
  );
}

function freshnessOf(repo: Repository, pull: number): Freshness {
  return { stamp: repo.issues.mark(pull), again: 'settle' };
}

/** Each person's last verdict counts. */
function reviewOf(verdicts: Review[]): PullStatus['review'] {
  const states = [...new Map(verdicts.map(({ user, state }) => [user?.login, state])).values()];
  if (states.includes('CHANGES_REQUESTED')) return 'changes-requested';
  return states.includes('APPROVED') ? 'approved' : undefined;
}

/** Nothing has happened yet on a pull request that was opened this moment. */
export function seedActivity(repo: Repository, issue: number, pull: Pull): void {
  const { reads } = repo.notes(issue);
  const mark = markOf({ ...pull, comments: 0, labels: [] });
  const { pull: pullPath, ...lists } = pullPaths(repo, pull.number);
  repo.issues.expectMark(pull.number, mark);
  reads.seed(pullPath, pull, mark);
  for (const path of [...Object.values(lists), ...repo.forge.inlinePaths(repo, pull.number, [])])
    reads.seed(path, [], mark);
  repo.forge.checks.seed(repo, issue, pull.head.sha);
}

/** After a push, the remembered head commit is old. */
export function forgetPull(repo: Repository, issue: number, number: number): void {
  repo.notes(issue).reads.forget(pullPaths(repo, number).pull);
}

export function pullRequestOf(pull: Pull): PullRequest {
  const { number, html_url: url, state, merged_at, head, base } = pull;
  return {
    number,
    url,
    state: merged_at ? 'merged' : state === 'open' ? 'open' : 'closed',
    branch: head.ref,
    base: base.ref,
    commit: head.sha,
    fromFork: !head.repo || head.repo.full_name !== base.repo?.full_name,
    mergeCommit: (merged_at && pull.merge_commit_sha) || undefined,
  };
}

export function pullPaths({ path, client }: Repository, number: number) {
  return {
    pull: `${path}/pulls/${number}`,
    comments: client.paged(`${path}/issues/${number}/comments`),
    reviews: client.paged(`${path}/pulls/${number}/reviews`),
  };
}
