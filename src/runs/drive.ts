import { messageOf } from '../text/errors.ts';
import { isoTime } from '../text/time.ts';
import { stopped } from '../workflow/outcome.ts';
import { isWedged, type Phase, usesWorkspace, wantsAccount } from '../workflow/run.ts';
import type { Job, Progress, Waiting } from './active-run.ts';
import { claim } from './phases/claiming.ts';
import { gather, judge, leaveWorkspace } from './phases/gathering.ts';
import { launch } from './phases/launching.ts';
import { publish, record } from './phases/publishing.ts';
import { follow } from './phases/running.ts';
import { sync } from './phases/syncing.ts';
import { test } from './phases/testing.ts';
import { abandon, withdraw } from './phases/withdrawing.ts';
import { upgradeState } from './upgrade-state.ts';

/** A run's whole way. Each step may be repeated, so a crash anywhere rolls forward from the phase on disk. */
const STEPS: Record<Exclude<Phase, 'done'>, (job: Job) => Promise<Progress>> = {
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
export async function drive(job: Job): Promise<Waiting | undefined> {
  const { host, name } = job.site;
  while (job.run.phase !== 'done') {
    // An agent of an earlier version may just have ended.
    await upgradeState(job.site);
    const before = job.run;
    const progress = await STEPS[job.run.phase](job).catch((error) => letGo(job, error));
    job.signal.throwIfAborted();
    if ('waits' in progress) return progress;
    if ('lost' in progress) return giveUp(job, progress.lost);
    if (Object.keys(progress).length > 0) job.save({ ...progress, failures: undefined });

    if (wantsAccount(before) && !wantsAccount(job.run)) {
      await job.leaveSeat();
      host.freed(name);
    }
    if (usesWorkspace(before) && !usesWorkspace(job.run)) host.wake(name);
  }
  return undefined;
}

/** A run that is called off must end even if its workspace cannot be tidied. That is then left as it is. */
async function letGo(job: Job, error: unknown): Promise<Progress> {
  const { run, interruption } = job;
  const isCalledOff = run.phase === 'withdrawing' || interruption?.type === 'stop';
  const failsInWorkspace = usesWorkspace(run) && run.phase !== 'claiming' && run.phase !== 'running';
  if (!(isCalledOff && failsInWorkspace && isWedged(run))) throw error;
  const text = `Its workspace is left as it is: ${job.site.hide(messageOf(error))}`;
  await job.site.workspace.close(run.task.id).catch(() => {});
  if (run.phase === 'withdrawing') return abandon(job, `${run.withdrawn} ${text}`);
  return { phase: 'publishing', outcome: { ...stopped(run), text } };
}

/** A lost claim leaves no run behind. The delay keeps a tracker whose list lags from being asked again at once. */
async function giveUp(job: Job, reason: string): Promise<undefined> {
  const { site, run } = job;
  await job.leaveSeat();
  await leaveWorkspace(job);
  const delay = { until: isoTime(Date.now() + site.pollIntervalMs()), reason: `the claim was lost: ${reason}` };
  site.memories.write(run.task.id, { ...site.memories.of(run), delay });
  site.runs.discard(run.id);
  site.log('info', delay.reason, { task: run.task.id });
  return undefined;
}
