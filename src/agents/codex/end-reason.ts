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

/** The events that may decide a result. What a tool printed is never among them. */
export interface Evidence {
  isResumed: boolean;
  /** Whether the model has said anything in this run. */
  hasReplied: boolean;
  turn?: 'completed' | 'failed';
  /** The error that no work has followed. */
  error?: string;
}

/** Codex gives no error codes, only words. The first row that fits decides. */
const FAILURES: [FailureKind, RegExp][] = [
  ['usage-limit', /hit your usage limit|usage_limit_reached/i],
  [
    'billing',
    /quota exceeded|insufficient_quota|out of credits|upgrade to plus|spend cap|billing_hard_limit|status 402/i,
  ],
  ['login-lost', /status 401|not logged in|refresh token|(?:log|sign) in again|missing environment variable/i],
  ['unknown-model', /model_not_found|model\b.{0,80}(?:does not exist|not found|not supported)/i],
  ['refused', /status 403|unsupported_country/i],
  ['outage', /status:? (?:408|429|5\d\d)|high demand|at capacity|overloaded|rate limit/i],
  ['outage', /connection failed|error sending request|stream disconnected|timed out|^reconnecting/i],
];

const BAD_CONFIG = /^Error(?: loading config|: Model provider .* not found).*/ms;

export function endReasonOf({ turn, error, isResumed, hasReplied }: Evidence, exit: Exit): EndReason {
  if (turn === 'completed') return afterGoodResult(exit);
  const message = error ?? '';
  const kind = FAILURES.find(([, pattern]) => pattern.test(message))?.[0];
  const gaveUp = kind !== undefined && exit.code === 1 && !exit.cutoff;
  if (turn === 'failed' || gaveUp) {
    if (/ran out of room/.test(message)) return contextFull(isResumed && !hasReplied);
    return kind ? failure(kind, message, exit) : unknownFailure(message, exit, hasReplied);
  }
  // These end Codex before its stream begins.
  if (exit.code === 1 && /^Error: .*no rollout found/m.test(exit.stderr)) return STALE_SESSION;
  const badConfig = exit.code === 1 && !hasReplied && BAD_CONFIG.exec(exit.stderr)?.[0];
  if (badConfig) return failure('refused', badConfig, exit);
  return (
    refusedStart(exit) ?? gaveUpAtOnce(exit, hasReplied) ?? withoutResult(exit, kind && failure(kind, message, exit))
  );
}
