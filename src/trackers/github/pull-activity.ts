import type * as z from 'zod';
import type { History, TaskComment } from '../../workflow/history.ts';
import type { PullRequest } from '../../workflow/task.ts';
import { seedChecks } from './check-runs.ts';
import { checksOf } from './checks.ts';
import { PAGE_SIZE } from './client.ts';
import { isByPerson, isTaskComment, taskCommentOf } from './comments.ts';
import { markOf } from './issues.ts';
import type { Repository } from './repository.ts';
import { Comment, InlineComment, Pull, Review } from './shapes.ts';
import type { Thread } from './thread.ts';

type Activity = Pick<History, 'pull' | 'comments' | 'untrusted'>;

/** A task's pull request and what was said on it. It is read again when the list of issues shows that it changed. */
export async function pullActivity(repo: Repository, thread: Thread, number: number): Promise<Activity | undefined> {
  const { reads } = repo.notes(thread.issue.number);
  const paths = pullPaths(repo, number);
  const freshness = { stamp: repo.issues.mark(number), again: 'settle' } as const;
  const [found] = await reads.pages(paths.pull, Pull, { ...freshness, absent: [404, 410] });
  if (!found) return undefined;

  const read = <T extends Pick<Comment, 'user' | 'body'>>(path: string, item: z.ZodType<T>): Promise<T[]> => {
    // An edit need not change the pull request, so a list with a person's words in it is polled.
    const awaitsEdits = thread.state === 'review' && reads.remembered(path, item).some(isByPerson);
    return reads.list(path, item, awaitsEdits ? { ...freshness, again: 'age' } : freshness);
  };
  const said = [
    ...(await read(paths.comments, Comment)).map((comment) => ({
      ...comment,
      taskComment: taskCommentOf('comment', comment),
    })),
    ...(await read(paths.reviews, Review)).flatMap(({ submitted_at, state, ...review }) => {
      if (!submitted_at || state === 'DISMISSED') return [];
      const taskComment = taskCommentOf('review', { ...review, created_at: submitted_at });
      return { ...review, taskComment: { ...taskComment, approves: state === 'APPROVED' } };
    }),
    ...(await read(paths.inline, InlineComment)).map((comment) => {
      const location = [comment.path, comment.line ?? comment.original_line].filter(Boolean).join(':');
      return { ...comment, taskComment: { ...taskCommentOf('inline', comment), location } };
    }),
  ].filter((comment) => isTaskComment(repo, comment));
  const comments: TaskComment[] = (
    await repo.trust.among(said, Math.max(thread.readAt, Date.parse(found.updated_at)))
  ).map(({ taskComment }) => taskComment);
  const { checks, failure } = await checksOf(repo, thread, found);
  return {
    pull: { ...pullRequestOf(found), checks },
    comments: failure ? [...comments, failure] : comments,
    untrusted: said.length - comments.length,
  };
}

/** Nothing has happened yet on a pull request that was opened this moment. */
export function seedActivity(repo: Repository, issue: number, pull: Pull): void {
  const { reads } = repo.notes(issue);
  const mark = markOf({ ...pull, comments: 0, labels: [] });
  const { pull: pullPath, ...lists } = pullPaths(repo, pull.number);
  repo.issues.expectMark(pull.number, mark);
  reads.seed(pullPath, pull, mark);
  for (const path of Object.values(lists)) reads.seed(path, [], mark);
  seedChecks(repo, issue, pull.head.sha);
}

/** After a push, the remembered head commit is old. */
export function forgetPull(repo: Repository, issue: number, number: number): void {
  repo.notes(issue).reads.forget(pullPaths(repo, number).pull);
}

export function pullRequestOf({ number, html_url: url, state, merged_at, head, base }: Pull): PullRequest {
  return {
    number,
    url,
    state: merged_at ? 'merged' : state === 'open' ? 'open' : 'closed',
    branch: head.ref,
    base: base.ref,
    commit: head.sha,
    fromFork: !head.repo || head.repo.full_name !== base.repo?.full_name,
  };
}

export function pullPaths({ path }: Repository, number: number) {
  return {
    pull: `${path}/pulls/${number}`,
    comments: `${path}/issues/${number}/comments?per_page=${PAGE_SIZE}`,
    reviews: `${path}/pulls/${number}/reviews?per_page=${PAGE_SIZE}`,
    inline: `${path}/pulls/${number}/comments?per_page=${PAGE_SIZE}`,
  };
}
