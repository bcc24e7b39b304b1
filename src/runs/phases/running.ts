import { rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { recordUsage } from '../../accounts/availability.ts';
import { estimator } from '../../agents/prices.ts';
import { agentOf } from '../../agents/registry.ts';
import { accountKey } from '../../config/agent-config.ts';
import { hasLostLease, runnerState } from '../../runner/runner.ts';
import { scrubRunner } from '../../runner/scrub.ts';
import { watchAgent } from '../../runner/watch.ts';
import { isoTime, SECOND } from '../../text/time.ts';
import { counted, dollars } from '../../text/words.ts';
import { type AgentResult, isAccountFailure, NO_SPEND } from '../../workflow/agent-result.ts';
import { authorsOf, type Message } from '../../workflow/corrections.ts';
import { blamingChoice } from '../../workflow/model-choice.ts';
import { questionIn } from '../../workflow/questions.ts';
import type { Run, RunIn } from '../../workflow/run.ts';
import type { ActiveRun, Progress, RunChange } from '../active-run.ts';
import { afterSandbox } from '../confine-agent.ts';
import { unreadMessages } from '../inbox.ts';
import { announceTakenUp, stoppedForMessages } from '../restart.ts';

const FOR_A_MESSAGE = 'was stopped for a message';
/** Until a resumed agent speaks, nobody knows whether its conversation holds the last message. It does no harm meanwhile. */
const LONGEST_WAIT_TO_RESTART = 30 * SECOND;

/** Follows the agent to its end, whether this process started it or adopted it. */
export async function follow(active: ActiveRun, run: RunIn<'running'>): Promise<Progress> {
  const { context } = active;
  const dir = active.agentFolder;
  if (runnerState(dir) === 'unstarted') return { phase: 'launching' };

  let alreadyLogged = context.logFile.agentEvents(run.id) - (run.staleEvents ?? 0);
  const agent = agentOf(run.agent.kind);
  const unread = (): Message[] => unreadMessages(context.stateDir, active.run);
  let hasSpoken = false;
  // An agent with no conversation may print nothing until it is done.
  let announced = run.resumes ? undefined : announceTakenUp(active);
  const waitsUntil = Date.now() + LONGEST_WAIT_TO_RESTART;
  const mayStop = (): boolean => !run.corrections || announced !== undefined || Date.now() > waitsUntil;
  const watched = await watchAgent(dir, agent, {
    signal: active.signal,
    stopRequested: () => active.interruption?.reason ?? (mayStop() && unread().length > 0 ? FOR_A_MESSAGE : undefined),
    before: run.resumes?.totals,
    estimate: estimator(agent.prices, context.host.config().prices, active.agentConfig?.model),
    onSpend: (spendSoFar) =>
      isDeepStrictEqual(spendSoFar, active.run.spendSoFar ?? NO_SPEND) || trySave(active, { spendSoFar }),
    onSession: (session) => trySave(active, { session }),
    onEvent(event) {
      if (event.type === 'note') {
        if (alreadyLogged <= 0) active.log('info', event.text);
        return;
      }
      if (alreadyLogged-- <= 0) active.log(event.type, event.text);
      hasSpoken = true;
      announced ??= announceTakenUp(active);
    },
  });
  // Its parent died before it told the runner to start.
  if (runnerState(dir) === 'unstarted') return { phase: 'launching' };

  const ended = blamingChoice(run.agent, afterSandbox(context, dir, watched));
  const id = [run.id, run.corrections?.restarts, run.resumes && 'resumed'].filter(Boolean).join('-');
  const call = { id, task: `${context.name} ${run.task.id}`, model: active.agentConfig?.model };
  if (['interrupted', 'unanswered'].includes(ended.kind) && hasLostLease(dir))
    active.suspend('its lease on the account lock server was lost');
  const result = await recordUsage(context, accountKey(run.agent.kind, run.agent.account), call, ended);
  context.localStates.charged(run, result);
  const restarts = !active.interruption && !isAccountFailure(result) && unread().length > 0;
  if (!restarts && result.kind !== 'stale-session') await active.releaseLease();
  await scrubRunner(dir, context.hide);

  if (result.kind === 'stale-session' && run.resumes) {
    active.log('info', 'its conversation is gone, so a new one starts on the same branch');
    rmSync(dir, { recursive: true });
    return {
      phase: 'launching',
      resumes: undefined,
      spendSoFar: undefined,
      staleEvents: context.logFile.agentEvents(run.id),
    };
  }
  if (restarts) {
    active.log('info', `stopped for a message from ${authorsOf(unread())}`);
    return stoppedForMessages(active, run, result, hasSpoken);
  }
  await announced;
  const { turns, costUsd, estimatedUsd } = result.spend;
  active.log(
    'info',
    `the agent ended${result.detail && ` (${result.detail})`}: ${counted(turns, 'turn')}, ${dollars(costUsd, estimatedUsd)}`,
  );
  return {
    phase: 'gathering',
    spendSoFar: undefined,
    chargedAt: isoTime(Date.now()),
    ...endingOf(run, { ...result, text: context.hide(result.text), detail: context.hide(result.detail) }),
  };
}

/** An agent that asks has not completed its work: what it left uncommitted is kept for it, and nothing is tested. */
function endingOf({ role }: Run, ending: AgentResult): Pick<Run, 'ending' | 'question'> {
  const question = role === 'author' && ending.kind === 'completed' ? questionIn(ending.text) : undefined;
  return question ? { question, ending: { ...ending, kind: 'interrupted', detail: 'asked a question' } } : { ending };
}

function trySave(active: ActiveRun, change: RunChange): void {
  try {
    active.save(change);
  } catch {
    // A full disk may cost what is only shown, but the agent must still be watched.
  }
}
