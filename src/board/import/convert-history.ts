// The original's events as ccloop's. Each keeps its action, actor, time and request id, and carries the state that it led to.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { type Entry, eventAfter, type LedgerEvent, NO_EVENTS, sha256 } from '../../ledger/chain.ts';
import { readLossyText } from '../../storage/files.ts';
import { HOUR, isoTime } from '../../text/time.ts';
import { head } from '../../text/words.ts';
import { USER } from '../../workflow/reviewers.ts';
import { type Contract, renderCard } from '../contract.ts';
import { reviewStamp } from '../documents.ts';
import { type BoardState, DEFAULT_LEASE_HOURS, type Facts, firstState, isUnfinished, type Params } from '../state.ts';
import type { OriginalEvent, OriginalTask, Progress } from './original-task.ts';

const LONGEST_FINDINGS = 20_000;

export interface Conversion {
  contract: Contract;
  original: OriginalTask;
  /** Holds the copies of the task's documents. */
  dir: string;
  /** Why nobody should work on it until a person has looked. */
  blocker?: string;
  now: number;
}

export function eventsOf({ contract, original, dir, blocker, now }: Conversion): LedgerEvent[] {
  const { status, events } = original;
  const chain: LedgerEvent[] = [];
  const add = (at: string, entry: Entry) => chain.push(eventAfter(chain.at(-1) ?? NO_EVENTS, at, entry));

  const genesis = events[0]?.action === 'create' ? events[0] : undefined;
  const createdAt = status.created_at ?? status.created ?? events[0]?.at ?? isoTime(now);
  let state = firstState(genesis?.to_status === 'awaiting_user_approval');
  add(createdAt, {
    action: 'create',
    actor: contract.createdBy,
    requestId: genesis?.request_id ?? 'create',
    params: contract,
    facts: { card: sha256(renderCard(contract)), imported: state },
  });

  for (const event of events.filter((each) => each !== genesis)) {
    const { action, actor = USER, at = createdAt, request_id: requestId = `imported:${chain.length + 1}` } = event;
    const progress = event.after_state ?? { ...status, status: event.to_status };
    state = stateOf(progress, state, { action, at, seq: chain.length + 1 });
    const facts = { ...documentFacts(event, events, dir), imported: state };
    add(at, { action, actor, requestId, params: paramsOf(event), facts });
  }

  state = stateOf(status, state, { action: 'import', at: isoTime(now), seq: chain.length + 1 });
  const blocked = {
    ...state,
    status: 'blocked',
    lease: undefined,
    idle: undefined,
    outcome: undefined,
    reason: blocker,
  };
  const facts = { imported: blocker ? blocked : state };
  add(isoTime(now), { action: 'import', actor: USER, requestId: 'import', params: {}, facts });
  return chain;
}

function stateOf(
  progress: Progress,
  before: BoardState,
  event: { action: string; at: string; seq: number },
): BoardState {
  const { review_result: result, review_round: reviews = 0, review_authorization: authorization } = progress;
  // Where the original asks user what to do after a second failed review, ccloop has a dead letter.
  const failedOut = progress.status === 'awaiting_user_approval' && result === 'fail';
  const status = failedOut ? 'dlq' : progress.status;
  const name = status === 'open' ? undefined : progress.executor?.toLowerCase();
  const expiresAt = progress.lease_expires_at ?? isoTime(Date.parse(event.at) + DEFAULT_LEASE_HOURS * HOUR);
  const isReturned =
    event.action === 'import' ? before.idle !== undefined : ['review', 'activate'].includes(event.action);
  const state: BoardState = {
    ...before,
    status,
    executor: name ? { name, model: progress.executor_model ?? '' } : undefined,
    lease: status === 'claimed' ? { holder: name ?? USER, op: 'imported', expiresAt } : undefined,
    idle: status === 'claimed' && isReturned ? 'returned' : undefined,
    round: status === 'open' && before.status !== 'open' ? event.seq : before.round,
    failedReviews: result === 'fail' ? reviews : Math.max(0, reviews - 1),
    submissions: before.submissions + Number(event.action === 'submit'),
    authorized: authorization?.active
      ? { name: authorization.reviewer, model: authorization.reviewer_model }
      : undefined,
    outcome: status === 'archived' ? (progress.archived_from ?? 'done') : undefined,
    replacement: progress.superseded_by,
    reason: failedOut ? 'It failed review twice.' : progress.cancellation_reason,
  };
  return { ...state, passed: result === 'pass' && (status === 'awaiting_user_approval' || !isUnfinished(state)) };
}

function paramsOf({ action, actor_model: model, after_state: after }: OriginalEvent): Params {
  const result = (['pass', 'fail'] as const).find((each) => each === after?.review_result);
  const byAction: Record<string, Params> = {
    submit: { outputRefs: after?.submission_outputs, evidenceRefs: after?.submission_evidence },
    review: { result, issues: after?.review_issues_count },
    activate: { approvalEvidence: after?.activation_evidence },
    cancel: { reason: after?.cancellation_reason },
    supersede: { replacementTask: after?.superseded_by },
  };
  return { model, ...byAction[action] };
}

/** REVIEW.md is the last review's, unless it was saved since the last submission. */
function documentFacts(event: OriginalEvent, events: OriginalEvent[], dir: string): Facts {
  const isLast = (action: string) => event === events.findLast((each) => each.action === action);
  const file = join(dir, 'REVIEW.md');
  const saved = statSync(file, { throwIfNoEntry: false });
  if (!saved?.isFile()) return {};
  if (isLast('review')) return { text: head(readLossyText(file)?.trim() ?? '', LONGEST_FINDINGS) };
  return isLast('submit') && saved.mtimeMs < Date.parse(event.at ?? '') ? { staleReview: reviewStamp(dir) } : {};
}
