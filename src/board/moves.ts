import { HOUR, isoTime } from '../text/time.ts';
import { type BoardEvent, DEFAULT_LEASE_HOURS, type Standing, type Status, UNFINISHED } from './state.ts';

/** `agent` is any registered agent. */
export type Role = 'agent' | 'executor' | 'creator' | 'user';

interface Move {
  from: readonly Status[];
  by: readonly Role[];
  /** Made only by ccloop's own workers and console, and not offered by `board transition`. */
  internal?: true;
  /** What the move changes. Replay depends on it, so it reads nothing but its arguments. */
  effect(now: Standing, deed: BoardEvent, governance: boolean): Partial<Standing>;
}

/** The second expiry, and the second failed review, make a dead letter. */
const STRIKES = 2;
const LET_GO = { lease: undefined, idle: undefined };
const FRESH_COUNTS = { expiries: 0, failedReviews: 0 };
const DELIVERED: Status[] = ['awaiting_review', 'awaiting_user_approval'];

/** The state machine. What else each move requires is in `gates.ts`. */
const TABLE = {
  activate: { from: ['awaiting_user_approval'], by: ['user'], effect: queued },
  claim: { from: ['open'], by: ['agent'], effect: taken },
  renew: { from: ['claimed'], by: ['executor'], effect: renewed },
  submit: { from: ['claimed'], by: ['executor'], effect: submitted },
  block: { from: ['claimed'], by: ['executor'], effect: halted('blocked') },
  review: { from: ['awaiting_review'], by: ['agent'], effect: reviewed },
  approve: { from: ['awaiting_user_approval'], by: ['user'], effect: () => ({ status: 'done' }) },
  requeue: { from: ['claimed', 'blocked', 'dlq'], by: ['executor', 'user'], effect: queued },
  pause: { from: ['claimed'], by: ['executor', 'user'], effect: () => ({ lease: undefined, idle: 'paused' }) },
  resume: { from: ['claimed'], by: ['executor', 'user'], effect: resumed },
  stop: { from: ['claimed'], by: ['executor', 'user'], effect: halted('dlq') },
  reopen: {
    from: UNFINISHED,
    by: ['user'],
    effect: (now, deed) => ({ ...queued(now, deed), ...FRESH_COUNTS, life: deed.seq }),
  },
  waive: { from: ['open'], by: ['user'], effect: () => ({ waived: true }) },
  sweep: { from: ['claimed'], by: ['agent'], effect: swept },
  cancel: { from: UNFINISHED, by: ['user', 'creator'], effect: halted('cancelled') },
  supersede: {
    from: UNFINISHED,
    by: ['user'],
    effect: (now, deed) => ({ ...halted('superseded')(now, deed), replacement: deed.params.replacementTask }),
  },
  archive: {
    from: ['done', 'cancelled', 'superseded'],
    by: ['user'],
    effect: (now) => ({ status: 'archived', outcome: now.status }),
  },

  note: { from: UNFINISHED, by: ['agent'], internal: true, effect: () => ({}) },
  hold: { from: ['awaiting_review'], by: ['agent'], internal: true, effect: (_, deed) => ({ lease: holdOf(deed) }) },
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

function queued(_: Standing, { seq }: BoardEvent): Partial<Standing> {
  return { ...LET_GO, status: 'open', executor: undefined, passed: false, reason: undefined, round: seq };
}

function taken(_: Standing, deed: BoardEvent): Partial<Standing> {
  const executor = { name: deed.actor, model: deed.params.model ?? '' };
  return { status: 'claimed', executor, lease: leaseOf(deed, deed.actor), idle: undefined, passed: false };
}

/** Only a renewal that names its length may shorten a lease. */
function renewed({ lease }: Standing, deed: BoardEvent): Partial<Standing> {
  const fresh = leaseOf(deed, deed.actor, lease?.op);
  const isPlain = deed.params.leaseHours === undefined && deed.params.expiresAt === undefined;
  return { lease: isPlain && lease && lease.expiresAt > fresh.expiresAt ? lease : fresh };
}

function submitted(now: Standing, deed: BoardEvent): Partial<Standing> {
  return { status: 'awaiting_review', idle: undefined, lease: holdOf(deed), submissions: now.submissions + 1 };
}

function reviewed(now: Standing, deed: BoardEvent, governance: boolean): Partial<Standing> {
  if (deed.params.result === 'fail') return sentBack(now, deed);
  return { ...LET_GO, status: governance ? 'awaiting_user_approval' : 'done', passed: true };
}

function sentBack(now: Standing, deed: BoardEvent): Partial<Standing> {
  const counted = { failedReviews: now.failedReviews + 1, passed: false };
  if (counted.failedReviews >= STRIKES)
    return { ...counted, ...LET_GO, status: 'dlq', reason: 'It failed review twice.' };
  return { ...counted, ...returned(now, deed) };
}

function resumed(now: Standing, deed: BoardEvent): Partial<Standing> {
  return deed.actor === now.executor?.name ? taken(now, deed) : returned(now, deed);
}

function returned(now: Standing, deed: BoardEvent): Partial<Standing> {
  return { status: 'claimed', idle: 'returned', lease: leaseOf(deed, now.executor?.name ?? deed.actor) };
}

function swept(now: Standing, deed: BoardEvent): Partial<Standing> {
  const expiries = now.expiries + 1;
  if (expiries >= STRIKES) return { ...LET_GO, expiries, status: 'dlq', reason: 'Its lease expired twice.' };
  return { ...queued(now, deed), expiries };
}

function halted(status: Status): (now: Standing, deed: BoardEvent) => Partial<Standing> {
  return (_, { params, facts }) => ({ ...LET_GO, status, reason: params.reason ?? facts.text });
}

function leaseOf(
  { at, params, requestId }: BoardEvent,
  holder: string,
  op = params.op ?? requestId,
): NonNullable<Standing['lease']> {
  const expiresAt = params.expiresAt ?? isoTime(Date.parse(at) + (params.leaseHours ?? DEFAULT_LEASE_HOURS) * HOUR);
  return { holder, op, expiresAt };
}

/** A hold with no end is no hold: that is how one is given up. */
function holdOf(deed: BoardEvent): Standing['lease'] {
  return deed.params.expiresAt === undefined ? undefined : leaseOf(deed, deed.actor);
}
