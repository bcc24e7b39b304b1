import type { InstanceContext } from '../instances/context.ts';
import type { MergeState } from '../merging/plan.ts';
import { examine } from '../queue/plan-tasks.ts';
import type { Situation } from '../workflow/step.ts';
import { isUnmerged } from '../workflow/updates.ts';

/** All that a merge must know, with nothing taken from memory. */
export async function readMergeState(context: InstanceContext): Promise<MergeState> {
  const { tracker, branchChecks, runs } = context;
  const listed = await tracker.list();
  const accepted = tracker.accepted?.() ?? [];
  const running = runs.unfinished().map(({ task }) => task.id);
  const read: Situation[] = [];
  for (const task of [...listed.filter(({ state }) => state !== 'todo' && state !== 'blocked'), ...accepted]) {
    if (task.state === 'review' && tracker.pulls) {
      // A list of what has changed does not tell of an issue that was deleted.
      if ((await tracker.read(task.id)) === 'closed') continue;
      tracker.pulls.expire(task.id);
    }
    read.push(await examine(context, running.includes(task.id) ? { ...task, state: 'running' } : task));
  }
  const base = await branchChecks.refreshNow(context, read);
  const ids = new Set(accepted.map(({ id }) => id));
  const situations = read.map((situation) => ({ ...situation, branchCheck: branchChecks.of(situation) }));
  return { base, accepted: ids, situations: situations.filter((one) => !ids.has(one.task.id) || isUnmerged(one)) };
}
