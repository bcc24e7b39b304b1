import { isoTime, SECOND } from '../../text/time.ts';
import type { Exit } from '../agent.ts';
import {
  afterGoodResult,
  contextFull,
  type EndReason,
  type FailureKind,
  failure,
  gaveUpAtOnce,
  refusedStart,
  STALE_SESSION,
  unknownFailure,
  withoutResult,
} from '../end-reason.ts';
import type { Limits, Result, System } from './stream.ts';

/** The events that may decide a result. What a tool printed is never among them. */
export interface Evidence {
  isResumed: boolean;
  /** Whether the model has said anything in this run. */
  hasReplied: boolean;
  result?: Result;
  /** The class of the API failure that the last message reported. */
  errorClass?: string;
  limits?: Limits;
  /** The retry that nothing has followed yet. */
  retry?: System;
}

/** Some versions give the notice as a good result. Each pattern must fit the start of a one-line answer. */
const LIMIT_NOTICES = [
  /^You['’]ve (?:hit|reached) your [\w -]{0,30}limit(?:$|[.!]| [·∙])/i,
  /^You['’]re out of (?:extra )?usage(?:$|[.!]| [·∙])/i,
  /^Claude (?:AI )?usage limit reached(?:$|[.|])/i,
  /^[\w -]{1,30} limit reached [·∙]/i,
];
const LONGEST_NOTICE = 300;

/** A limit's type, or its notice, where it is on one model alone. */
const MODEL_LIMIT =
  /^(?:seven_day_|You['’]ve (?:hit|reached) your (?:weekly )?)?(opus|sonnet)(?:$| (?:weekly )?limit)/i;

const VERSION_TOO_OLD = 'claude_code_version_too_old';

const FAILURES: { kind: FailureKind; errorClass: string; statuses: number[]; text?: RegExp }[] = [
  {
    kind: 'billing',
    errorClass: 'billing_error',
    statuses: [402],
    text: /^Credit balance is too low|^API Error: .*(?:reached your specified [\w ]*usage limits|out of extra usage)/i,
  },
  { kind: 'refused', errorClass: VERSION_TOO_OLD, statuses: [], text: new RegExp(VERSION_TOO_OLD) },
  { kind: 'login-lost', errorClass: 'authentication_failed', statuses: [401, 403], text: /Please run \/login/ },
  { kind: 'unknown-model', errorClass: 'model_not_found', statuses: [404] },
  { kind: 'outage', errorClass: 'rate_limit', statuses: [429] },
  {
    kind: 'outage',
    errorClass: 'server_error',
    statuses: [408, 500, 502, 503, 504, 529],
    text: /^API Error: (?:5\d\d|Connection|Request timed out)/,
  },
];

const OWN_LIMITS = new Map([
  ['error_max_turns', 'ran out of turns'],
  ['error_max_budget_usd', 'ran out of budget'],
]);

export function endReasonOf(evidence: Evidence, exit: Exit): EndReason {
  const { result, errorClass, limits, retry, isResumed, hasReplied } = evidence;
  if (!result) {
    const retrying = retry && reasonOfRetry(retry, exit);
    return refusedStart(exit) ?? gaveUpAtOnce(exit, hasReplied) ?? withoutResult(exit, retrying);
  }
  const message = (result.result ?? result.errors.join('; ')).trim();
  const ownLimit = OWN_LIMITS.get(result.subtype ?? '');
  if (ownLimit) return { kind: 'interrupted', detail: ownLimit };

  // A plain 429 is "rejected" too, but names no reset time.
  const resetsAt = limits?.status === 'rejected' && !limits.isUsingOverage ? limits.resetsAt : undefined;
  const isThrottled = result.is_error && (errorClass === 'rate_limit' || result.api_error_status === 429);
  if (result.api_error === 'usage_limit_reached' || (isThrottled && resetsAt) || isLimitNotice(message)) {
    return usageLimit(message, resetsAt, exit, limits?.status === 'rejected' ? limits.rateLimitType : undefined);
  }
  if (!result.is_error && !result.subtype?.startsWith('error')) return afterGoodResult(exit);
  if (message.startsWith('No conversation found')) return STALE_SESSION;
  if (result.terminal_reason === 'prompt_too_long') return contextFull(isResumed && !hasReplied);
  const kind = failureKind([errorClass, result.api_error], result.api_error_status, message);
  if (kind) return failure(kind, message, exit);
  return exit.cutoff?.requested ? withoutResult(exit) : unknownFailure(message, exit, hasReplied);
}

function reasonOfRetry({ error, error_status, usage_limit }: System, exit: Exit): EndReason {
  if (usage_limit) return usageLimit('', usage_limit.resets_at, exit);
  return failure(failureKind([error], error_status, '') ?? 'outage', String(error_status ?? error ?? ''), exit);
}

function usageLimit(message: string, epochSeconds: number | undefined, exit: Exit, type?: string): EndReason {
  const limitedModel = MODEL_LIMIT.exec(type ?? message)?.[1]?.toLowerCase();
  const reason = { ...failure('usage-limit', message, exit), ...(limitedModel && { limitedModel }) };
  return epochSeconds ? { ...reason, resetsAt: isoTime(epochSeconds * SECOND) } : reason;
}

function isLimitNotice(message: string): boolean {
  return message.length <= LONGEST_NOTICE && !message.includes('\n') && LIMIT_NOTICES.some((it) => it.test(message));
}

function failureKind(
  classes: (string | undefined)[],
  status: number | undefined,
  text: string,
): FailureKind | undefined {
  const byClass = FAILURES.find((row) => classes.includes(row.errorClass));
  return (byClass ?? FAILURES.find((row) => row.statuses.includes(status ?? 0) || row.text?.test(text)))?.kind;
}
