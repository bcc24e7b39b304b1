import { type BoardTask, quarantine, type Reading } from '../../board/tasks.ts';
import { isoTime } from '../../text/time.ts';
import type { Task, TaskState } from '../../workflow/task.ts';

export interface ListingFacts {
  /** It has unmet dependencies. */
  waits: boolean;
  /** This instance's reviewer would take it: it reviews only its own worker's work. */
  hasReviewer: boolean;
}

/** The board's status in ccloop's words; nothing for a finished task. */
export function shownState({ state, trail }: BoardTask, { waits, hasReviewer }: ListingFacts): TaskState | undefined {
  switch (state.status) {
    case 'open':
      return waits ? 'blocked' : 'todo';
    case 'claimed':
      if (!state.idle) return 'running';
      // To the board, and to other agents, a task with a question is paused.
      return trail.findLast(({ action, params }) => action !== 'arrange' && params.remark === undefined)?.params.change
        ?.to === 'question'
        ? 'question'
        : 'paused';
    case 'awaiting_review': {
      const said = trail.findLast(({ action, params }) => action === 'submit' || params.change)?.params.change;
      return (said ? said.to === 'verifying' : hasReviewer) ? 'verifying' : 'review';
    }
    case 'awaiting_user_approval':
      return 'review';
    case 'blocked':
    case 'dlq':
      return 'stuck';
    case 'done':
    case 'cancelled':
    case 'superseded':
    case 'archived':
      return undefined;
  }
}

export function listed(
  { id, contract, state: { priority = contract.priority, held }, brief: body, createdAt, updatedAt }: BoardTask,
  state: TaskState,
  barred?: string,
): Task {
  const { title, kind, model, effort, complexity: level } = contract;
  return {
    id,
    ref: id,
    title,
    body,
    state,
    kinds: [kind],
    priority,
    held,
    model,
    effort,
    level,
    createdAt,
    updatedAt,
    barred,
  };
}

/** Shown as stuck, so that the operator hears of it and no worker touches it. */
export function listedInQuarantine(reading: Reading): Task {
  const { id, replayed } = reading;
  const barred = `It is ${quarantine(reading)}`;
  if (replayed) return { ...listed(replayed, 'stuck', barred), id, ref: id };
  const unknown = { body: '', kinds: [], createdAt: isoTime(0), updatedAt: isoTime(0) };
  return { ...unknown, id, ref: id, title: id, state: 'stuck', priority: 'normal', level: 'L1', barred };
}
