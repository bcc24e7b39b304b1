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
  /** Why the last step ended, if it called no tool. There is no event for the end of a run. */
  finish?: string;
  /** The error that no work has followed. */
  error?: { name: string; message: string; statusCode?: number; isRetryable?: boolean };
  /** The failure of the last request, which it has not yet repeated. */
  retry?: string;
}

/** The words are those of any provider. The first row that fits decides. */
const FAILURES: { kind: FailureKind; statuses?: number[]; text?: RegExp }[] = [
  { kind: 'usage-limit', text: /usage limit/i },
  // Google words its rate limit as OpenAI words an empty account.
  { kind: 'outage', text: /exceeded your current quota.*google/is },
  {
    kind: 'billing',
    statuses: [402],
    text: /credit balance|insufficient (?:balance|credits|funds)|exceeded your current quota|spend(?:ing)? cap/i,
  },
  { kind: 'login-lost', statuses: [401], text: /^ProviderAuthError|API key (?:is missing|not valid)|refresh failed/i },
  { kind: 'unknown-model', statuses: [404], text: /^ProviderModelNotFoundError/ },
  { kind: 'refused', statuses: [403] },
];

export function endReasonOf({ finish, error, retry, isResumed, hasReplied }: Evidence, exit: Exit): EndReason {
  if (error && error.name !== 'MessageAbortedError') {
    if (error.name === 'ContextOverflowError') return contextFull(isResumed && !hasReplied);
    const message = causeInLog(error.message, exit.stderr);
    const kind = kindOf(`${error.name === 'UnknownError' ? '' : `${error.name}: `}${message}`, error.statusCode);
    if (kind) return failure(kind, message, exit);
    const isOutage = error.isRetryable || (error.statusCode ?? 0) >= 500;
    return isOutage ? failure('outage', message, exit) : unknownFailure(message, exit, hasReplied);
  }
  if (finish === 'stop') return afterGoodResult(exit);
  if (finish && exit.code === 0) return unknownFailure(`the model's reply broke off (${finish})`, exit, hasReplied);
  const retrying = retry === undefined ? undefined : failure(kindOf(retry) ?? 'outage', retry, exit);
  const withoutLog = { ...exit, stderr: exit.stderr.replace(/^timestamp=\S+ level=(?!ERROR).*/gm, '') };
  return beforeStream(withoutLog) ?? gaveUpAtOnce(withoutLog, hasReplied) ?? withoutResult(withoutLog, retrying);
}

function kindOf(message: string, status = 0): FailureKind | undefined {
  return FAILURES.find(({ statuses, text }) => text?.test(message) || statuses?.includes(status))?.kind;
}

/** For a failure of its own, the stream only points to the log. */
function causeInLog(message: string, stderr: string): string {
  const cause = / message=failed ref=\S+ error="((?:\\.|[^"\\])*)"/.exec(stderr)?.[1];
  return cause && message.includes('Check server logs') ? cause : message;
}

function beforeStream(exit: Exit): EndReason | undefined {
  const { stderr, isMute, code } = exit;
  if (!isMute || code !== 1) return refusedStart(exit);
  if (/Error: \S*Session not found/.test(stderr)) return STALE_SESSION;
  // It prints its usage, and no word of what was wrong.
  if (/^opencode run \[message/m.test(stderr)) return failure('bad-command', 'it refused its arguments', exit);
  const badConfig = /Config(?:uration| file)\b.* (?:invalid|not valid).*/s.exec(stderr)?.[0];
  return badConfig ? failure('refused', badConfig, exit) : undefined;
}
