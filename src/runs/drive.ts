import { messageOf, Refusal } from '../text/errors.ts';
import { isoTime } from '../text/time.ts';
import { stopped } from '../workflow/outcome.ts';
import { failsRepeatedly, type Phase, type RunIn, usesWorkspace, wantsAccount } from '../workflow/run.ts';
import type { ActiveRun, Progress, Waiting } from './active-run.ts';
import type { HandOff } from './hand-off.ts';
import { claim } from './phases/claiming.ts';
import { gather } from './phases/gathering.ts';
import { judge } from './phases/judging.ts';
import { launch } from './phases/launching.ts';
import { publish } from './phases/publishing.ts';
import { record } from './phases/recording.ts';
import { follow } from './phases/running.ts';
import { sync } from './phases/syncing.ts';
import { test } from './phases/testing.ts';
import { abandon, withdraw } from './phases/withdrawing.ts';
import { upgradeState } from './upgrade-state.ts';

type OpenPhase = Exclude<Phase, 'done'>;
type Steps = { [P in OpenPhase]: (active: ActiveRun, run: RunIn<P>) => Promise<Progress> };

/** A run's whole way. Each step may be repeated, so a crash anywhere rolls forward from the phase on disk. */
const STEPS: Steps = {
  claiming: claim,
  launching: launch,
  running: follow,
  gathering: gather,
  syncing: sync,
  testing: test,
  judging: judge,
  publishing: publish,
  recording: record,
  withdrawing: withdraw,
};

/** Takes a run as far as it can go: to its end, or to something that it must wait for. */
export async function drive(active: ActiveRun, handOff: HandOff): Promise<Waiting | undefined> {
  const { host, name } = active.context;
  for (;;) {
    // An agent of an earlier version may just have ended.
    await upgradeState(active.context);
    const before = active.run;
    if (before.phase === 'done') return undefined;
    const progress = await step(active, before.phase, before).catch((error) => letGo(active, error));
    active.signal.throwIfAborted();
    if ('waits' in progress) return progress;
    if ('lost' in progress) return giveUp(active, progress.lost);
    if (Object.keys(progress).length > 0) active.save({ ...progress, failures: undefined });

    if (wantsAccount(before) && !wantsAccount(active.run)) {
      await active.releaseLease();
      host.freed(name);
    }
    // A slot is free, or what gave way to the start can go on.
    const hasLaunched = before.phase === 'launching' && active.run.phase === 'running';
    if (hasLaunched || (usesWorkspace(before) && !usesWorkspace(active.run))) host.wake(name);
    if (active.run.phase === 'publishing') await handOff.giveWay(active.signal);
  }
}

function step<P extends OpenPhase>(active: ActiveRun, phase: P, run: RunIn<P>): Promise<Progress> {
  return STEPS[phase](active, run);
}

/**
 * A run must end even if its workspace cannot be tidied, if it is called off or if only a person can help. The
 * workspace is then left as it is.
 */
async function letGo(active: ActiveRun, error: unknown): Promise<Progress> {
  const { run, interruption } = active;
  const isCalledOff = run.phase === 'withdrawing' || interruption?.type === 'stop';
  if (error instanceof Refusal && run.phase === 'gathering' && !isCalledOff) {
    const problem = { summary: 'Its workspace cannot be tidied, so nothing was pushed.', text: error.message };
    return { phase: 'judging', evidence: { ...run.evidence, problem } };
  }
  const failsInWorkspace = usesWorkspace(run) && run.phase !== 'claiming' && run.phase !== 'running';
  if (!(isCalledOff && failsInWorkspace && failsRepeatedly(run))) throw error;
  const text = `Its workspace is left as it is: ${active.context.hide(messageOf(error))}`;
  await active.context.workspace.close(run.task.id).catch(() => {});
  if (run.phase === 'withdrawing') return abandon(active, `${run.withdrawn} ${text}`);
  return { phase: 'publishing', outcome: { ...stopped(run), text } };
}

/** A lost claim leaves no run behind. The delay keeps a tracker whose list lags from being asked again at once. */
async function giveUp(active: ActiveRun, reason: string): Promise<undefined> {
  const { context, run } = active;
  await active.releaseLease();
  await active.leaveWorkspace();
  const delay = { until: isoTime(Date.now() + context.pollIntervalMs()), reason: `the claim was lost: ${reason}` };
  context.localStates.claimLost(run, delay);
  context.runs.discard(run.id);
  context.log('info', delay.reason, { task: run.task.id });
  return undefined;
}
