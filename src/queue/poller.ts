import type { InstanceContext } from '../instances/context.ts';
import { messageOf } from '../text/errors.ts';
import { glanceAt, MOST_FAILURES, type TaskPlan, unread } from './plan-tasks.ts';

/** Polls what a tracker does not announce, such as checks. With a limit it takes several passes, each of which looks for new work first. */
export class Poller {
  /** What is left of the present round. The next begins only after it, so that every task has its turn. */
  #round: string[] = [];

  get hasMore(): boolean {
    return this.#round.length > 0;
  }

  /** Replaces the entries that it polls. True if one of them now has a run to start. */
  async poll(
    context: InstanceContext,
    entries: TaskPlan[],
    started: Set<string>,
    limit = Number.POSITIVE_INFINITY,
  ): Promise<boolean> {
    const due = entries.filter(({ task, isDue }) => isDue && !started.has(task.id)).map(({ task }) => task.id);
    const left = this.#round.filter((id) => due.includes(id));
    this.#round = left.length > 0 && Number.isFinite(limit) ? left : due;
    const turn = new Set(this.#round.splice(0, limit));
    let [failures, hasNewRun] = [0, false];
    for (const [index, { task, step }] of entries.entries()) {
      if (!turn.has(task.id) || failures >= MOST_FAILURES) continue;
      const entry = await glanceAt(context, task).catch((error) => unread(task, messageOf(error)));
      entries[index] = entry;
      if (entry.failure) failures++;
      hasNewRun ||= entry.step.type === 'run' && step.type !== 'run';
    }
    return hasNewRun;
  }
}

/** For a caller that wants each task as it is now. */
export async function polled(context: InstanceContext, entries: TaskPlan[]): Promise<TaskPlan[]> {
  await new Poller().poll(context, entries, new Set());
  return entries;
}
