// What the operator does to a task in the queue.
import { Refusal } from '../../text/errors.ts';
import { PRIORITIES, STATES, type Task } from '../../workflow/task.ts';
import type { Arrangement } from '../tracker.ts';
import { HOLD_LABEL, hasLabel, priorityLabel } from './labels.ts';
import { answerPosts } from './posts.ts';
import type { Repository } from './repository.ts';
import type { Issue } from './shapes.ts';
import { freshThread } from './thread.ts';
import { addLabel, postOnce, removeLabel, removeState } from './writes.ts';

export async function arrangeIssue(repo: Repository, issue: Issue, { priority, held }: Arrangement): Promise<void> {
  const wanted = new Map<string, boolean>();
  if (priority) for (const each of PRIORITIES) wanted.set(priorityLabel(each), each === priority && each !== 'normal');
  if (held !== undefined) wanted.set(HOLD_LABEL, held);
  for (const [label, isWanted] of wanted) {
    if (!isWanted) await removeLabel(repo, issue, label);
    else if (!hasLabel(issue.labels, label)) await addLabel(repo, issue, label);
  }
}

/** The issue stays open: it may be somebody else's, and worth doing by hand. */
export async function cancelIssue(repo: Repository, number: number, { ref, state }: Task, op: string): Promise<void> {
  const thread = await freshThread(repo, number);
  if (!thread?.state) return;
  if (thread.state !== state) throw new Refusal(`${ref} has just moved. Look at it again.`);
  await postOnce(repo, thread, answerPosts(op, 'Cancelled by the operator. To queue it again, label it `ai-todo`.'));
  for (const each of STATES) await removeState(repo, thread.issue, each);
  await removeLabel(repo, thread.issue, HOLD_LABEL);
}
