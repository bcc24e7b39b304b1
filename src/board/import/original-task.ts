// One task's files, as the original keeps them.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { fingerprint, parseJson, sha256 } from '../../ledger/chain.ts';
import { EVENTS } from '../../ledger/ledger.ts';
import { readText } from '../../storage/files.ts';
import { Refusal } from '../../text/errors.ts';
import { isoTime } from '../../text/time.ts';
import { checked, Items } from '../input.ts';
import { CARD, CONTRACT, STATUS } from '../layout.ts';
import { STATUSES } from '../state.ts';

export const PENDING = '.transition-pending.json';
export const PENDING_RECONCILE = '.reconcile-pending.json';

/** The original writes null or "" for what is not set. */
const unset = <T extends z.ZodType>(schema: T) =>
  z.preprocess((value) => (value === '' ? undefined : (value ?? undefined)), schema.optional());
const Text = unset(z.string());
/** A time with no zone is in the original's own, UTC+8. */
const Time = unset(
  z
    .string()
    .transform((typed) => Date.parse(typed.replace(/^[\d-]{10}$/, '$&T00:00').replace(/[T ][\d:.]+$/, '$&+08:00')))
    .pipe(z.number('is not a time'))
    .transform((time) => isoTime(time)),
);

/** What changes as a task moves. Most events hold a copy. */
const Progress = z.object({
  status: z.enum(STATUSES),
  executor: Text,
  executor_model: Text,
  lease_expires_at: Time,
  review_result: Text,
  review_round: unset(z.number()),
  review_issues_count: unset(z.number().int().nonnegative()),
  review_authorization: unset(z.object({ reviewer: z.string(), reviewer_model: z.string(), active: z.boolean() })),
  submission_outputs: unset(z.array(z.string())),
  submission_evidence: unset(z.array(z.string())),
  approval_reason: Text,
  activation_evidence: Text,
  cancellation_reason: Text,
  superseded_by: Text,
  archived_from: unset(z.enum(STATUSES)),
});
export type Progress = z.infer<typeof Progress>;

const Status = Progress.extend({
  created_by: Text,
  created_at: Time,
  created: Time,
  complexity: Text,
  required_caps: unset(Items),
  depends_on: unset(Items),
  priority: Text,
  delivery: Text,
  requires_governance_approval: unset(z.boolean()),
  task_type: Text,
  work_key: Text,
  root_work_id: Text,
  follow_up_of: Text,
  supersedes: Text,
  project: Text,
  iteration: Text,
  delivery_milestone: Text,
  family: Text,
  goal_alignment: Text,
  negative_constraints: Text,
  note: Text,
  review_policy: unset(z.record(z.string(), z.unknown())),
  card_hash: Text,
  contract_fingerprint: Text,
});

const Event = z.object({
  action: z.string(),
  actor: Text,
  actor_model: Text,
  at: Time,
  request_id: Text,
  to_status: z.enum(STATUSES),
  after_state: unset(Progress),
});
export type OriginalEvent = z.infer<typeof Event>;

const Terms = z.object({
  acceptance: z.array(z.object({ criterion: z.string() }).transform(({ criterion }) => criterion)),
  outputs: z.array(z.object({ description: z.string() }).transform(({ description }) => description)),
  evidence: z.array(z.object({ requirement: z.string() }).transform(({ requirement }) => requirement)),
});

const Fields = z.record(z.string(), z.unknown());
type Fields = z.infer<typeof Fields>;
const Pending = z.object({ after_status: Fields, event: Fields });

export interface OriginalTask {
  card: string;
  status: z.infer<typeof Status>;
  /** The oldest tasks have no terms and no events. */
  terms?: z.infer<typeof Terms>;
  events: OriginalEvent[];
  /** Why the original would not trust it either. */
  fault?: string;
}

/** Reads the task as it is once a commit that was cut short has rolled forward. */
export function readOriginalTask(dir: string): OriginalTask {
  const json = (name: string) => parseJson(readText(join(dir, name)));
  const card = readText(join(dir, CARD));
  if (card === undefined) throw new Refusal(`It has no ${CARD}.`);
  const lines =
    readText(join(dir, EVENTS))
      ?.split('\n')
      .filter((line) => line.trim()) ?? [];
  const raw = lines.map((line) => Fields.safeParse(parseJson(line)).data ?? {});
  const pending = Pending.safeParse(json(PENDING)).data;
  if (pending && raw.at(-1)?.event_hash !== pending.event.event_hash) raw.push(pending.event);

  const status = checked(Status, pending?.after_status ?? json(STATUS), `Its ${STATUS}`);
  const events = raw.flatMap((event) => Event.safeParse(event).data ?? []);
  const terms = json(CONTRACT);
  const hashes = [sha256(readFileSync(join(dir, CARD))), sha256(card.replaceAll('\r\n', '\n'))];
  const { card_hash: cardHash = '', contract_fingerprint: termsHash } = status;
  const faults = [
    !hashes.some((hash) => hash.startsWith(cardHash)) && `its ${CARD} was edited`,
    termsHash && termsHash !== fingerprint(terms) && `its ${CONTRACT} was edited`,
    chainFault(raw),
    statusFault(status, events.at(-1)),
    existsSync(join(dir, PENDING_RECONCILE)) && 'a reconciliation of its history was cut short',
  ];
  return { card, status, terms: Terms.safeParse(terms).data, events, fault: faults.find(Boolean) || undefined };
}

/** A reconciliation vouches for what came before it, and the earliest archive events have no hash. */
function chainFault(events: Fields[]): string | undefined {
  const anchor = events.findLastIndex(({ action }) => action === 'reconcile-history');
  const broken = events.findIndex(({ event_hash: hash, ...unsealed }, index) => {
    if (index < anchor || (!hash && unsealed.action === 'archive')) return false;
    const follows = index === anchor || (unsealed.prev_event_hash ?? null) === (events[index - 1]?.event_hash ?? null);
    return !follows || hash !== fingerprint(unsealed);
  });
  return broken < 0 ? undefined : `line ${broken + 1} of its ${EVENTS} does not verify`;
}

function statusFault({ status, executor }: Progress, last: OriginalEvent | undefined): string | undefined {
  if (last && last.to_status !== status) return `its events end at ${last.to_status}`;
  return last?.after_state && last.after_state.executor !== executor ? 'its events name another executor' : undefined;
}
