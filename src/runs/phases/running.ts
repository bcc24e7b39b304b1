import { rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { recordUsage } from '../../accounts/availability.ts';
import { estimator } from '../../agents/prices.ts';
import { agentOf } from '../../agents/registry.ts';
import { accountKey } from '../../config/agent-config.ts';
import { hasLostLease, runnerState } from '../../runner/runner.ts';
import { scrubRunner } from '../../runner/scrub.ts';
import { watchAgent } from '../../runner/watch.ts';
import { isoTime } from '../../text/time.ts';
import { counted, dollars } from '../../text/words.ts';
import { NO_SPEND, type Spend } from '../../workflow/agent-result.ts';
import type { RunIn } from '../../workflow/run.ts';
import type { ActiveRun, Progress } from '../active-run.ts';
import { afterSandbox } from '../confine-agent.ts';

/** Follows the agent to its end, whether this process started it or adopted it. */
export async function follow(active: ActiveRun, run: RunIn<'running'>): Promise<Progress> {
  const { context } = active;
  const dir = active.folder('agent');
  if (runnerState(dir) === 'unstarted') return { phase: 'launching' };

  let alreadyLogged = context.logFile.agentEvents(run.id) - (run.staleEvents ?? 0);
  const agent = agentOf(run.agent.kind);
  const watched = await watchAgent(dir, agent, {
    ...active.watch,
    before: run.resumes?.totals,
    estimate: estimator(agent.prices, context.host.config().prices, active.agentConfig?.model),
    onSpend: (spend) => saveSpend(active, spend),
    onEvent(event) {
      if (event.type === 'note') {
        if (alreadyLogged <= 0) active.log('info', event.text);
      } else if (alreadyLogged-- <= 0) active.log(event.type, event.text);
    },
  });
  // Its parent died before it told the runner to start.
  if (runnerState(dir) === 'unstarted') return { phase: 'launching' };

  const ended = afterSandbox(context, dir, watched);
  const call = { id: `${run.id}${run.resumes ? '-resumed' : ''}`, task: `${context.name} ${run.task.id}` };
  if (['interrupted', 'unanswered'].includes(ended.kind) && hasLostLease(dir))
    active.suspend('its lease on the account lock server was lost');
  const result = await recordUsage(context, accountKey(run.agent.kind, run.agent.account), call, ended);
  context.localStates.charged(run, result);
  await active.releaseLease();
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
  const { turns, costUsd, estimatedUsd } = result.spend;
  active.log(
    'info',
    `the agent ended${result.detail && ` (${result.detail})`}: ${counted(turns, 'turn')}, ${dollars(costUsd, estimatedUsd)}`,
  );
  return {
    phase: 'gathering',
    spendSoFar: undefined,
    chargedAt: isoTime(Date.now()),
    ending: { ...result, text: context.hide(result.text), detail: context.hide(result.detail) },
  };
}

function saveSpend(active: ActiveRun, spendSoFar: Spend): void {
  if (isDeepStrictEqual(spendSoFar, active.run.spendSoFar ?? NO_SPEND)) return;
  try {
    active.save({ spendSoFar });
  } catch {
    // A full disk may cost the figure, but the agent must still be watched.
  }
}
