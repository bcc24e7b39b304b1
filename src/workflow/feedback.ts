import { readConfirmation } from '../reports/confirmation.ts';
import { isChatter } from '../text/non-actionable.ts';
import type { History, Remark } from './history.ts';

export function unanswered(history: History): Remark[] {
  const answered = new Set(history.answered);
  return history.remarks.filter((remark) => !answered.has(remark.id));
}

/** The remarks that call for another run. */
export function feedbackOf(history: History, fixFailingChecks: boolean): Remark[] {
  return unanswered(history).filter(({ source, text }) => {
    if (source === 'checks') return fixFailingChecks;
    if (isChatter(text)) return false;
    return source !== 'comment' || readConfirmation(text, history.proposal?.items ?? []) === undefined;
  });
}

/** The suggested follow-up issues that a person has confirmed and that do not exist yet, numbered from 1. */
export function confirmedFollowUps(history: History): number[] {
  const { proposal } = history;
  if (!proposal) return [];
  const byReply = history.remarks
    .filter((remark) => proposal.replies.includes(remark.id))
    .map((remark) => readConfirmation(remark.text, proposal.items))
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
