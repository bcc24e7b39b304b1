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
  result?: { status: string; error?: { type: string; message: string } };
  /** The error event that no work has followed. A result may say `success` after one. */
  error?: string;
  /** The retry that nothing has followed yet. */
  retry?: string;
}

/** It exits with the HTTP status, of which an exit code keeps the last byte. The first row that fits decides. */
const FAILURES: { kind: FailureKind; statuses?: number[]; text?: RegExp }[] = [
  { kind: 'billing', statuses: [402], text: /spend(?:ing)? cap|credits? (?:are depleted|balance)|billing account/i },
  { kind: 'usage-limit', text: /quota will reset|exhausted your daily quota/i },
  { kind: 'login-lost', statuses: [401], text: /API key (?:not valid|expired)|invalid_grant|reported as leaked/i },
  { kind: 'unknown-model', statuses: [404], text: /models\/\S+ is not found|Requested entity was not found/i },
  { kind: 'refused', statuses: [403], text: /location is not supported/i },
  {
    kind: 'outage',
    statuses: [408, 429, 499, 500, 502, 503, 504, 529],
    text: /fetch failed|ECONN|timed out|terminated/i,
  },
];

/** Its own exit codes, for what ends it before its stream begins. */
const NO_LOGIN = 41;
const BAD_SETTINGS = 52;
/** It says this at every start. */
const GREETING = /^YOLO mode is enabled\..*\n/gm;

export function endReasonOf({ result, error, retry, isResumed, hasReplied }: Evidence, exit: Exit): EndReason {
  if (!result || result.error?.type === 'FatalCancellationError') {
    const retrying = retry === undefined ? undefined : failure('outage', retry, exit);
    return beforeStream(exit) ?? gaveUpAtOnce(exit, hasReplied) ?? withoutResult(exit, retrying);
  }
  const message = result.error?.message ?? error;
  if (message === undefined && result.status === 'success' && hasReplied) return afterGoodResult(exit);
  const text = (message ?? '').replace(/^\[API Error: (.*)\].*$/s, '$1');
  if (/max(?:imum)? session turns/i.test(text)) return { kind: 'interrupted', detail: 'ran out of turns' };
  if (/input token count.*exceeds|context window/i.test(text)) return contextFull(isResumed && !hasReplied);
  const row = FAILURES.find((it) => it.text?.test(text) || it.statuses?.some((status) => status % 256 === exit.code));
  return row ? failure(row.kind, text, exit) : unknownFailure(text, exit, hasReplied);
}

function beforeStream(exit: Exit): EndReason | undefined {
  const { code, stderr, isMute, cutoff } = exit;
  if (!isMute || cutoff) return undefined;
  if (/^Error resuming session/m.test(stderr)) return STALE_SESSION;
  const lastWords = stderr.replace(GREETING, '').trim().split('\n').slice(-2).join('\n');
  if (code === NO_LOGIN) return failure('login-lost', lastWords, exit);
  if (code === BAD_SETTINGS) return failure('refused', lastWords, exit);
  const badArguments = /^(?:Unknown arguments?|Invalid values):.*/m.exec(stderr)?.[0];
  return badArguments ? failure('bad-command', badArguments, exit) : refusedStart(exit);
}
