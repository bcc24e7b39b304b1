import { readConfirmation } from '../reports/confirmation.ts';
import { isNonActionable } from '../text/non-actionable.ts';
import type { History, TaskComment } from './history.ts';

export function unanswered(history: History): TaskComment[] {
  const answered = new Set(history.answered);
  return history.comments.filter((comment) => !answered.has(comment.id));
}

/** The comments that call for another run. */
export function feedbackOf(history: History, fixFailingChecks: boolean): TaskComment[] {
  return unanswered(history).filter(({ source, text }) => {
    if (source === 'checks') return fixFailingChecks;
    if (isNonActionable(text)) return false;
    return source !== 'comment' || readConfirmation(text, history.proposal?.items ?? []) === undefined;
  });
}

/** The suggested follow-up issues that a person has confirmed and that do not exist yet, numbered from 1. */
export function confirmedFollowUps(history: History): number[] {
  const { proposal } = history;
  if (!proposal) return [];
  const byReply = history.comments
    .filter((comment) => proposal.replies.includes(comment.id))
    .map((comment) => readConfirmation(comment.text, proposal.items))
    .flatMap((confirmation) => (typeof confirmation === 'object' ? confirmation.numbers : []));
  return uncreatedFollowUps(history).filter((number) => proposal.approved.includes(number) || byReply.includes(number));
}

/** The ids of the replies that ask for a follow-up issue which the report does not list, and have not been told so. */
export function unlistedRequests(history: History): string[] {
  const { replies = [], items = [] } = history.proposal ?? {};
  return unanswered(history)
    .filter(({ id, text }) => replies.includes(id) && readConfirmation(text, items) === 'unlisted')
    .map(({ id }) => id);
}

export function uncreatedFollowUps({ proposal }: History): number[] {
  return proposal?.items.map((_, index) => index + 1).filter((number) => !proposal.created.includes(number)) ?? [];
}
