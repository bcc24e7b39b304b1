import { tellOperator } from '../../notifications/tell-operator.ts';
import { probe } from '../../runs/account-probe.ts';
import { flushOutbox } from '../../runs/pending-writes.ts';
import type { Crew } from '../../runs/run-manager.ts';
import { messageOf } from '../../text/errors.ts';
import { dayOf } from '../../text/time.ts';
import type { Site } from '../context.ts';
import type { Configuration } from '../context-loader.ts';
import { keepVigil } from './claim-heartbeat.ts';
import { clearClosed } from './closed-tasks.ts';
import { isPaused, spentBudget } from './limits.ts';
import { type Surveyed, survey } from './plan-tasks.ts';
import type { Closed } from './preconditions.ts';
import { type QueueResult, workQueue } from './queue.ts';
import { start } from './start.ts';
import { doChore } from './tracker-transitions.ts';

export interface Pass extends QueueResult {
  entries: Surveyed[];
  /** Whether it changed the tracker, so that another pass should follow at once. */
  wrote: boolean;
}

export interface PlannedStep {
  ref: string;
  title: string;
  step: 'run' | 'record' | 'wait';
  reason: string;
}

export interface PassOptions {
  configuration: Configuration;
  crew: Crew;
  maxStarts: number;
  earlier: Map<string, Closed>;
  unlisted: Set<string>;
}

/** One look at the tracker: finish pending writes, mind the live runs, then give every task its step. */
export async function pass({ configuration, crew, maxStarts, earlier, unlisted }: PassOptions): Promise<Pass> {
  const site = await configuration.current();
  await crew.adopt(site);
  crew.retry(site, (halt) => halt.retryAt <= Date.now());
  const pending = await flushOutbox(site);
  const failures = [...pending.values()];

  // Taken before the list, so that a run which ends in between is not judged by a state from before its result.
  const { runs } = crew;
  const tasks = await site.tracker.list();
  await keepVigil(site, crew.jobs, tasks);
  const entries = await survey(site, tasks, runs, pending);
  const queue = await workQueue(site, entries, {
    runs: () => crew.runs,
    maxStarts,
    earlier,
    start: (plan, gate) => start(configuration, crew, plan, gate),
  });

  let wrote = false;
  for (const entry of isPaused(site.stateDir) ? [] : entries) {
    wrote = (await doChore(site, entry).catch((error) => void failures.push(messageOf(error)))) || wrote;
  }
  const occupied = runs.map((run) => run.task.id);
  await clearClosed(site, tasks, occupied, unlisted).catch((error) => site.log('warn', messageOf(error)));
  await tendHolds(site, crew, [...new Set(queue.closed.values())]);

  const failure = queue.failure ?? failures[0] ?? entries.find((entry) => entry.failure)?.failure;
  return { ...queue, entries, wrote, failure };
}

/** What a pass would do, for `--dry-run`. */
export async function planOf(site: Site): Promise<PlannedStep[]> {
  const runs = site.runs.unfinished();
  const entries = await survey(site, await site.tracker.list(), runs);
  const turn = { runs: () => runs, maxStarts: 1, start: async () => undefined };
  const { closed, failure } = await workQueue(site, entries, turn);
  if (failure) throw new Error(failure);
  return entries.map(({ task: { id, ref, title }, step: { type, reason } }) => {
    const gate = closed.get(id);
    if (gate) return { ref, title, step: 'wait', reason: gate.reason };
    return { ref, title, step: type === 'follow-ups' ? 'record' : type, reason };
  });
}

async function tendHolds(site: Site, crew: Crew, closed: Closed[]): Promise<void> {
  const spent = spentBudget(site);
  if (spent) await tellOperator(site, { key: `budget ${dayOf(Date.now())}`, event: 'budget', text: spent });

  const due = closed.find((one) => one.probe?.accounts.length)?.probe;
  const [account] = due?.accounts ?? [];
  if (!due || !account) return;
  const probing = probe(site, due.performer, account).catch((error) => site.log('warn', messageOf(error)));
  crew.track(probing.then(() => site.host.freed(site.name)));
}
