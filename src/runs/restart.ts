// Stopping an agent for a message, and resuming it in the same run: on its account, with its files as it left them.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { readLossyText } from '../storage/files.ts';
import { messageOf } from '../text/errors.ts';
import { isoTime, SECOND } from '../text/time.ts';
import { type AgentResult, NO_SPEND, totalSpend } from '../workflow/agent-result.ts';
import { authorsOf, type Corrections } from '../workflow/corrections.ts';
import { asksForRewrite } from '../workflow/feedback.ts';
import type { RunIn } from '../workflow/run.ts';
import type { ActiveRun, RunChange } from './active-run.ts';
import type { Call } from './call-agent.ts';
import { unreadMessages } from './inbox.ts';
import { recordAndAnnounce } from './pending-writes.ts';
import { correctionPrompt } from './prompts/correction-prompt.ts';

/** Messages with less than this between them cause one restart. */
const QUIET_MS = 1200;
const LONGEST_WAIT_FOR_QUIET = 10 * SECOND;

export function stoppedForMessages(
  active: ActiveRun,
  run: RunIn<'running'>,
  result: AgentResult,
  hasSpoken: boolean,
): RunChange {
  const { restarts = 0, spend = NO_SPEND, messages = [], read = 0, hasPrompt = false } = active.run.corrections ?? {};
  const { session: id, sessionTotals: totals } = result;
  return {
    phase: 'launching',
    resumes: id ? { id, agent: run.agent.kind, account: run.agent.account, totals } : run.resumes,
    spendSoFar: undefined,
    staleEvents: active.context.logFile.agentEvents(run.id),
    corrections: {
      restarts: restarts + 1,
      stoppedAt: isoTime(Date.now()),
      spend: totalSpend([spend, result.spend]),
      messages,
      read: hasSpoken ? messages.length : read,
      hasPrompt: hasPrompt || hasSpoken,
    },
  };
}

export async function prepareRestart(
  active: ActiveRun,
  before: Corrections,
): Promise<Pick<Call, 'cwd' | 'readableDirs' | 'prompt'>> {
  await waitForQuiet(active);
  const { context, run } = active;
  const unread = unreadMessages(context.stateDir, run);
  const corrections = { ...before, messages: [...before.messages, ...unread] };
  active.save({
    corrections,
    remarks: [...new Set([...run.remarks, ...unread.flatMap(({ receipts }) => receipts)])],
    mayRewrite: run.mayRewrite || asksForRewrite(unread) || undefined,
  });
  const firstPrompt = (): string => readLossyText(active.folder('agent/prompt')) ?? '';
  return {
    cwd: context.workspace.folderOf(run.task.id),
    readableDirs: [active.folder('attachments')].filter((dir) => existsSync(dir)),
    prompt: correctionPrompt(active.run, corrections, firstPrompt),
  };
}

/** Tells the senders, once for each restart. It never fails: the run matters more than the news. */
export async function announceTakenUp(active: ActiveRun): Promise<void> {
  const { id, task, round, corrections } = active.run;
  if (!corrections) return;
  const messages = corrections.messages.slice(corrections.read);
  const what = messages.length === 1 ? 'the message' : `the ${messages.length} messages`;
  const summary = `The agent has taken up ${what} of ${authorsOf(messages)}.`;
  const op = `${id}-corrected-${corrections.restarts}`;
  try {
    active.save({ corrections: { takenUpAt: isoTime(Date.now()), ...corrections } });
    const change = { op, cause: 'corrected', round, from: 'running', to: 'running', summary } as const;
    await recordAndAnnounce(active.context, { task, change }, id);
  } catch (error) {
    active.log('warn', `${summary} That could not be recorded: ${messageOf(error)}`);
  }
}

async function waitForQuiet({ context, run, signal }: ActiveRun): Promise<void> {
  const deadline = Date.now() + LONGEST_WAIT_FOR_QUIET;
  for (;;) {
    const last = unreadMessages(context.stateDir, run).at(-1)?.noticedAt ?? 0;
    const left = Math.min(last + QUIET_MS, deadline) - Date.now();
    if (left <= 0) return;
    await sleep(left, undefined, { signal });
  }
}
