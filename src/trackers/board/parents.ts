import { isDone, isUnfinished } from '../../board/state.ts';
import type { TaskCache } from '../../board/task-cache.ts';
import { type BoardTask, isDelivered } from '../../board/tasks.ts';
import type { Parent, ParentWork } from '../../workflow/stack.ts';
import { historyOf } from './history.ts';

/** Only git can tell whether a branch is merged, so here a task that is done is still `delivered`. */
export function parentsOf({ contract, state }: BoardTask, cache: TaskCache): Parent[] {
  return contract.dependsOn.flatMap((id) => {
    const task = cache.read(id)?.task;
    if (!task) return [];
    const { delivery, branch, report } = historyOf(task, '', 0);
    const work = delivery && branch ? { state: stateOf(task), branch } : undefined;
    const isWanted = work ? !(state.waived && work.state === 'dropped') : report;
    return isWanted ? { id, ref: id, title: task.contract.title, report, work } : [];
  });
}

function stateOf(task: BoardTask): ParentWork['state'] {
  if (!isUnfinished(task.state) && !isDone(task.state)) return 'dropped';
  return isDelivered(task) ? 'delivered' : 'changing';
}
