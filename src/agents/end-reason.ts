import type { AgentResult } from '../workflow/agent-result.ts';
import type { Exit } from './agent.ts';
import { oneLine } from './events.ts';
import { readResetTime } from './reset-time.ts';

/** The part of a result that says how the run went. */
export type EndReason = Pick<AgentResult, 'kind' | 'detail' | 'resetsAt' | 'limitedModel'>;

const COMPLETED: EndReason = { kind: 'completed', detail: '' };
export const STALE_SESSION: EndReason = { kind: 'stale-session', detail: 'its earlier conversation is gone' };
const CONTEXT_FULL: EndReason = { kind: 'interrupted', detail: 'ran out of context' };

export const NOT_RUNNABLE = [126, 127];
const USAGE_ERROR = /^error: (?:unknown option|unexpected argument|unrecognized subcommand|invalid value|option ')/im;

const LABELS = {
  'usage-limit': 'usage limit reached',
  'login-lost': 'login lost',
  billing: 'billing problem',
  'unknown-model': 'unknown model',
  'bad-command': 'its command does not start',
  refused: 'refused',
  unanswered: 'got no reply from the model',
  outage: 'provider unavailable',
  interrupted: 'failed',
};
export type FailureKind = keyof typeof LABELS;

/** A conversation that is too long to take up at all is as good as gone, and a new one can start at no charge. */
export function contextFull(resumedInVain: boolean): EndReason {
  return resumedInVain ? { ...STALE_SESSION, detail: 'its earlier conversation is too long' } : CONTEXT_FULL;
}

export function canContinue(reason: EndReason): boolean {
  return reason.kind !== 'stale-session' && reason !== CONTEXT_FULL;
}

/** A failure that the agent itself reported, in these words. */
export function failure(kind: FailureKind, message: string, exit: Exit): EndReason {
  const detail = message.trim() ? `${LABELS[kind]}: ${oneLine(message)}` : LABELS[kind];
  const resetsAt = kind === 'usage-limit' ? readResetTime(message, exit.at, exit.timeZone) : undefined;
  return { kind, detail, resetsAt };
}

/** A good result stands whatever kills the process afterwards. Only the agent's own exit code takes it back. */
export function afterGoodResult(exit: Exit): EndReason {
  const { code, cutoff } = exit;
  return cutoff || !code || code > 128 ? COMPLETED : withoutResult(exit);
}

/** The CLI could not be run, or refused its arguments, as after an upgrade. Every other task would fail the same way. */
export function refusedStart(exit: Exit): EndReason | undefined {
  const { code = 0, isMute, cutoff, stderr } = exit;
  const isRefusal = NOT_RUNNABLE.includes(code) || (code > 0 && USAGE_ERROR.test(stderr));
  return isMute && !cutoff && isRefusal ? failure('bad-command', describeExit(exit), exit) : undefined;
}

/** A failure in unknown words. Before the model's first reply it may well be the account's. */
export function unknownFailure(message: string, exit: Exit, hasReplied: boolean): EndReason {
  return failure(hasReplied || exit.cutoff ? 'interrupted' : 'unanswered', message, exit);
}

/** The agent gave up by itself, before the model's first reply and with no result to say why. */
export function gaveUpAtOnce(exit: Exit, hasReplied: boolean): EndReason | undefined {
  const { code = 0, cutoff } = exit;
  return !hasReplied && !cutoff && code > 0 && code < 128 ? failure('unanswered', describeExit(exit), exit) : undefined;
}

/** `retrying` is what the agent was last waiting out: a limit that ends such a run is not the task's fault. */
export function withoutResult(exit: Exit, retrying?: EndReason): EndReason {
  if (exit.cutoff && !exit.cutoff.requested && retrying) return retrying;
  return { kind: 'interrupted', detail: exit.cutoff?.reason ?? describeExit(exit) };
}

function describeExit({ code, stderr }: Exit): string {
  if (code === undefined) return 'was killed, or the machine restarted';
  const how = code === 0 ? 'exited with no result' : `exited with code ${code}`;
  const lines = stderr.split('\n').filter((line) => line.trim());
  const cause = lines.findLast((line) => /^error\b/i.test(line)) ?? lines.at(-1);
  return cause ? `${how}: ${oneLine(cause)}` : how;
}
