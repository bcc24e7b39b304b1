import { HOUR, isoTime } from '../text/time.ts';
import { type BoardEvent, type BoardState, DEFAULT_LEASE_HOURS, type Status, UNFINISHED } from './state.ts';

/** `agent` is any registered agent. */
export type Role = 'agent' | 'executor' | 'creator' | 'user';

interface Move {
  from: readonly Status[];
  by: readonly Role[];
  /** Made only by ccloop's own workers and console, and not offered by `board transition`. */
  internal?: true;
  /** What the move changes. Replay depends on it, so it reads nothing but its arguments. */
  effect(now: BoardState, event: BoardEvent, governance: boolean): Partial<BoardState>;
}

/** The second expiry, and the second failed review, make a dead letter. */
const MOST_FAILURES = 2;
const RELEASED = { lease: undefined, idle: undefined };
const FRESH_COUNTS = { expiries: 0, failedReviews: 0 };
const DELIVERED: Status[] = ['awaiting_review', 'awaiting_user_approval'];

/** The state machine. What else each move requires is in `preconditions.ts`. */
const TABLE = {
  activate: { from: ['awaiting_user_approval'], by: ['user'], effect: queued },
  claim: { from: ['open'], by: ['agent'], effect: taken },
  renew: { from: ['claimed'], by: ['executor'], effect: renewed },
  submit: { from: ['claimed'], by: ['executor'], effect: submitted },
  block: { from: ['claimed'], by: ['executor'], effect: halted('blocked') },
  review: { from: ['awaiting_review'], by: ['agent'], effect: reviewed },
  approve: { from: ['awaiting_user_approval'], by: ['user'], effect: () => ({ status: 'done' }) },
  requeue: { from: ['claimed', 'blocked', 'dlq'], by: ['executor', 'user'], effect: requeued },
  pause: { from: ['claimed'], by: ['executor', 'user'], effect: () => ({ lease: undefined, idle: 'paused' }) },
  resume: { from: ['claimed'], by: ['executor', 'user'], effect: resumed },
  stop: { from: ['claimed'], by: ['executor', 'user'], effect: halted('dlq') },
  reopen: {
    from: UNFINISHED,
    by: ['user'],
    effect: (now, event) => ({ ...queued(now, event), ...FRESH_COUNTS, life: event.seq }),
  },
  'authorize-reviewer': { from: ['open', 'claimed', 'awaiting_review'], by: ['user'], effect: authorized },
  waive: { from: ['open'], by: ['user'], effect: () => ({ waived: true }) },
  sweep: { from: ['claimed'], by: ['agent'], effect: swept },
  cancel: { from: UNFINISHED, by: ['user', 'creator'], effect: halted('cancelled') },
  supersede: {
    from: UNFINISHED,
    by: ['user'],
    effect: (now, event) => ({ ...halted('superseded')(now, event), replacement: event.params.replacementTask }),
  },
  archive: {
    from: ['done', 'cancelled', 'superseded'],
    by: ['user'],
    effect: (now) => ({ status: 'archived', outcome: now.status }),
  },

  note: { from: UNFINISHED, by: ['agent'], internal: true, effect: () => ({}) },
  arrange: {
    from: UNFINISHED,
    by: ['user'],
    internal: true,
    effect: (now, { params }) => ({ priority: params.priority ?? now.priority, held: params.held ?? now.held }),
  },
  hold: {
    from: ['awaiting_review'],
    by: ['agent'],
    internal: true,
    effect: (_, event) => ({ lease: reviewLeaseOf(event) }),
  },
  rework: { from: DELIVERED, by: ['executor'], internal: true, effect: taken },
  refuse: { from: ['open', ...DELIVERED], by: ['agent'], internal: true, effect: halted('blocked') },
  decline: { from: ['awaiting_user_approval'], by: ['user'], internal: true, effect: sentBack },
  revive: {
    from: ['blocked', 'dlq'],
    by: ['user'],
    internal: true,
    effect: (_, { params }) => ({
      ...FRESH_COUNTS,
      status: 'claimed',
      idle: 'paused',
      executor: params.executor,
      passed: false,
      reason: undefined,
    }),
  },
} satisfies Record<string, Move>;

export type Action = keyof typeof TABLE;
export const MOVES: Record<Action, Move> = TABLE;

export function isAction(name: string): name is Action {
  return Object.hasOwn(MOVES, name);
}

function queued(_: BoardState, { seq }: BoardEvent): Partial<BoardState> {
  return { ...RELEASED, status: 'open', executor: undefined, passed: false, reason: undefined, round: seq };
}

function requeued(now: BoardState, event: BoardEvent): Partial<BoardState> {
  return event.params.toDlq ? halted('dlq')(now, event) : queued(now, event);
}

function authorized(_: BoardState, { params }: BoardEvent): Partial<BoardState> {
  return { authorized: { name: params.reviewer ?? '', model: params.reviewerModel ?? '' } };
}

function taken(_: BoardState, event: BoardEvent): Partial<BoardState> {
  const executor = { name: event.actor, model: event.params.model ?? '' };
  return { status: 'claimed', executor, lease: leaseOf(event, event.actor), idle: undefined, passed: false };
}

/** Only a renewal that names its length may shorten a lease. */
function renewed({ lease }: BoardState, event: BoardEvent): Partial<BoardState> {
  const fresh = leaseOf(event, event.actor, lease?.op);
  const isPlain = event.params.leaseHours === undefined && event.params.expiresAt === undefined;
  return { lease: isPlain && lease && lease.expiresAt > fresh.expiresAt ? lease : fresh };
}

function submitted(now: BoardState, event: BoardEvent): Partial<BoardState> {
  return { status: 'awaiting_review', idle: undefined, lease: reviewLeaseOf(event), submissions: now.submissions + 1 };
}

function reviewed(now: BoardState, event: BoardEvent, governance: boolean): Partial<BoardState> {
  if (event.params.result === 'fail') return { ...sentBack(now, event), authorized: undefined };
  return { ...RELEASED, status: governance ? 'awaiting_user_approval' : 'done', passed: true, authorized: undefined };
}

function sentBack(now: BoardState, event: BoardEvent): Partial<BoardState> {
  const counted = { failedReviews: now.failedReviews + 1, passed: false };
  if (counted.failedReviews >= MOST_FAILURES)
    return { ...counted, ...RELEASED, status: 'dlq', reason: 'It failed review twice.' };
  return { ...counted, ...returned(now, event) };
}

function resumed(now: BoardState, event: BoardEvent): Partial<BoardState> {
  return event.actor === now.executor?.name ? taken(now, event) : returned(now, event);
}

function returned(now: BoardState, event: BoardEvent): Partial<BoardState> {
  return { status: 'claimed', idle: 'returned', lease: leaseOf(event, now.executor?.name ?? event.actor) };
}

function swept(now: BoardState, event: BoardEvent): Partial<BoardState> {
  const expiries = now.expiries + 1;
  if (expiries >= MOST_FAILURES) return { ...RELEASED, expiries, status: 'dlq', reason: 'Its lease expired twice.' };
  return { ...queued(now, event), expiries };
}

function halted(status: Status): (now: BoardState, event: BoardEvent) => Partial<BoardState> {
  return (_, { params, facts }) => ({ ...RELEASED, status, reason: params.reason ?? facts.text });
}

function leaseOf(
  { at, params, requestId }: BoardEvent,
  holder: string,
  op = params.op ?? requestId,
): NonNullable<BoardState['lease']> {
  const expiresAt = params.expiresAt ?? isoTime(Date.parse(at) + (params.leaseHours ?? DEFAULT_LEASE_HOURS) * HOUR);
  return { holder, op, expiresAt };
}

/** A reviewer gives up its lease by naming no end for it. */
function reviewLeaseOf(event: BoardEvent): BoardState['lease'] {
  return event.params.expiresAt === undefined ? undefined : leaseOf(event, event.actor);
}
