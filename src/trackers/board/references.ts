import type { TaskCache } from '../../board/task-cache.ts';
import type { BoardTask } from '../../board/tasks.ts';
import type { Reference } from '../tracker.ts';
import { commentsOf } from './history.ts';

const MOST_REFERENCES = 5;

/** The tasks that this one names by id, depends on or replaces, with what was said and reported on them. */
export function referencesOf({ id, contract }: BoardTask, cache: TaskCache): Reference[] {
  const words = `${contract.title} ${contract.body}`.match(/[\w-]+(?:\.[\w-]+)*/g) ?? [];
  return [...new Set([...words, ...contract.dependsOn, contract.supersedes ?? id])]
    .flatMap((word) => (word === id ? [] : (cache.get(word)?.task ?? [])))
    .slice(0, MOST_REFERENCES)
    .map(referenceTo);
}

function referenceTo(task: BoardTask): Reference {
  const reports = task.trail.flatMap(({ actor, params }) =>
    params.change?.report ? [{ author: actor, text: params.change.report }] : [],
  );
  const branch = task.trail.findLast(({ params }) => params.change?.branch)?.params.change?.branch;
  // Done on a board is not merged, so the base may lack the code of a task that is only mentioned.
  const whereabouts = branch
    ? [{ author: 'ccloop', text: `Its work is on the branch ${branch}, which may not be merged yet.` }]
    : [];
  return {
    ref: task.id,
    title: task.contract.title,
    state: task.state.status,
    labels: [task.contract.kind],
    updatedAt: task.updatedAt,
    body: task.brief,
    comments: [...commentsOf(task).map(({ author, text }) => ({ author, text })), ...reports.slice(-1), ...whereabouts],
    attachmentUrls: [],
  };
}
