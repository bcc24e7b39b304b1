import type { Exit } from '../agent.ts';
import {
  afterGoodResult,
  contextFull,
  type EndReason,
  type FailureKind,
  failure,
  refusedStart,
  STALE_SESSION,
  withoutResult,
} from '../end-reason.ts';

/** The events that may decide a result. What a tool printed is never among them. */
export interface Evidence {
  /** The run continues a conversation, and the model has added nothing to it yet. */
  resumedInVain: boolean;
  turn?: 'completed' | 'failed';
  /** The error that no work has followed. */
  error?: string;
}

/** Codex gives no error codes, only words. The first row that fits decides. */
const FAILURES: [FailureKind, RegExp][] = [
  ['usage-limit', /hit your usage limit|usage_limit_reached/i],
  ['billing', /quota exceeded|insufficient_quota|out of credits|upgrade to plus|status 402/i],
  ['login-lost', /status 401|not logged in|refresh token|(?:log|sign) in again/i],
  ['unknown-model', /model_not_found|model\b.{0,80}(?:does not exist|not found|not supported)/i],
  ['outage', /status:? (?:408|429|5\d\d)|high demand|at capacity|overloaded|rate limit/i],
  ['outage', /connection failed|error sending request|stream disconnected|timed out|^reconnecting/i],
];

export function endReasonOf({ turn, error, resumedInVain }: Evidence, exit: Exit): EndReason {
  if (turn === 'completed') return afterGoodResult(exit);
  const message = error ?? '';
  const kind = FAILURES.find(([, pattern]) => pattern.test(message))?.[0];
  const gaveUp = kind !== undefined && exit.code === 1 && !exit.cutoff;
  if (turn === 'failed' || gaveUp) {
    return /ran out of room/.test(message) ? contextFull(resumedInVain) : failure(kind ?? 'interrupted', message, exit);
  }
  // This one ends Codex before its stream begins.
  if (exit.code === 1 && /^Error: .*no rollout found/m.test(exit.stderr)) return STALE_SESSION;
  return refusedStart(exit) ?? withoutResult(exit, kind && failure(kind, message, exit));
}
