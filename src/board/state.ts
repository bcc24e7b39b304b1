import * as z from 'zod';
import { Change } from '../workflow/change.ts';
import { Level, Priority } from '../workflow/task.ts';

export const UNFINISHED = ['open', 'claimed', 'awaiting_review', 'awaiting_user_approval', 'blocked', 'dlq'] as const;
export const STATUSES = [...UNFINISHED, 'done', 'cancelled', 'superseded', 'archived'] as const;
export type Status = (typeof STATUSES)[number];

export const DEFAULT_LEASE_HOURS = 2;

const Signature = z.object({ name: z.string(), model: z.string() });
export type Signature = z.infer<typeof Signature>;

/** A task's state. It follows from the events alone, and `status.json` holds a copy. */
const BoardState = z.object({
  status: z.enum(STATUSES),
  executor: Signature.optional(),
  /** The executor's while claimed; a ccloop reviewer's while awaiting review. `op` names the claim. */
  lease: z.object({ holder: z.string(), op: z.string(), expiresAt: z.string() }).optional(),
  /** Claimed, but not being worked on. `paused` has no lease; `returned` has one, and waits for its executor. */
  idle: z.enum(['paused', 'returned']).optional(),
  /** The event that last queued the task, and the one that last started it afresh. */
  round: z.number(),
  life: z.number(),
  expiries: z.number(),
  failedReviews: z.number(),
  submissions: z.number(),
  /** The present submission has passed its review. */
  passed: z.boolean(),
  waived: z.boolean(),
  /** What user has set since it was created: a priority in place of the contract's, and that nobody may claim it. */
  priority: Priority.optional(),
  held: z.boolean().optional(),
  /** May give the next review, whatever its level. */
  authorized: Signature.optional(),
  /** What an archived task was before. */
  outcome: z.enum(STATUSES).optional(),
  replacement: z.string().optional(),
  reason: z.string().optional(),
});
export type BoardState = z.infer<typeof BoardState>;

/** What a request may say beyond its action and actor. */
export const Params = z.object({
  model: z.string().optional(),
  leaseHours: z.number().positive().max(720).optional(),
  outputRefs: z.array(z.string().max(4096)).max(100).optional(),
  evidenceRefs: z.array(z.string().max(4096)).max(100).optional(),
  result: z.enum(['pass', 'fail']).optional(),
  issues: z.number().int().nonnegative().optional(),
  reason: z.string().max(200_000).optional(),
  replacementTask: z.string().optional(),
  approvalEvidence: z.string().max(10_000).optional(),
  toDlq: z.boolean().optional(),
  reviewer: z.string().optional(),
  reviewerModel: z.string().optional(),
  reviewerFamily: z.string().optional(),
  requestedMaxLevel: Level.optional(),
  // The rest come from ccloop's own workers.
  op: z.string().optional(),
  expiresAt: z.string().optional(),
  executor: Signature.optional(),
  priority: Priority.optional(),
  held: z.boolean().optional(),
  remark: z.string().max(200_000).optional(),
  change: Change.optional(),
});
export type Params = z.infer<typeof Params>;

export const Facts = z.object({
  /** create: the card's hash. */
  card: z.string().optional(),
  /** submit: the stamp of a REVIEW.md that was already there, and so is about earlier work. */
  staleReview: z.string().optional(),
  /** review, block: what REVIEW.md or BLOCKED.md said. */
  text: z.string().optional(),
  /** An event from another board: the state that it led to by that board's rules. */
  imported: BoardState.optional(),
});
export type Facts = z.infer<typeof Facts>;

/** An event, checked and typed. */
export interface BoardEvent {
  seq: number;
  at: string;
  action: string;
  actor: string;
  requestId: string;
  params: Params;
  facts: Facts;
}

export function firstState(needsConsent: boolean): BoardState {
  const status = needsConsent ? 'awaiting_user_approval' : 'open';
  return { status, round: 1, life: 1, expiries: 0, failedReviews: 0, submissions: 0, passed: false, waived: false };
}

export function isUnfinished({ status }: BoardState): boolean {
  return UNFINISHED.some((unfinished) => unfinished === status);
}

export function isDone({ status, outcome }: BoardState): boolean {
  return (outcome ?? status) === 'done';
}

export function hasExpired({ status, lease }: BoardState, now: number): boolean {
  return status === 'claimed' && lease !== undefined && Date.parse(lease.expiresAt) <= now;
}
