import { type Phase, usesWorkspace, wantsAccount } from '../../workflow/run.ts';
import { isoTime } from '../../workflow/time.ts';
import { claim } from './claim.ts';
import { follow } from './follow.ts';
import type { Job, Progress } from './job.ts';
import { launch } from './launch.ts';
import { publish, record, withdraw } from './publish.ts';
import { gather, judge, leaveWorkspace, test } from './settle.ts';
import { sync } from './sync.ts';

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

export interface Waiting {
  waits: string;
  accounts: string[];
}

/** Takes a run as far as it can go: to its end, or to something that it must wait for. */
export async function drive(job: Job): Promise<Waiting | undefined> {
  const { host, name } = job.site;
  while (job.run.phase !== 'done') {
    const before = job.run;
    const progress = await STEPS[job.run.phase](job);
    job.signal.throwIfAborted();
    if ('waits' in progress) return progress;
    if ('lost' in progress) return giveUp(job, progress.lost);
    if (Object.keys(progress).length > 0) job.save(progress);

    if (wantsAccount(before) && !wantsAccount(job.run)) {
      await job.leaveSeat();
      host.freed(name);
    }
    if (usesWorkspace(before) && !usesWorkspace(job.run)) host.wake(name);
  }
  return undefined;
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
