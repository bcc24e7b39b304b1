import type { InstanceContext } from '../instances/context.ts';
import { messageOf } from '../text/errors.ts';
import { recall } from '../workflow/local-state.ts';
import { nextStep, stepWithoutHistory } from '../workflow/next-step.ts';
import type { Run } from '../workflow/run.ts';
import { isStacked } from '../workflow/stack.ts';
import { inQueueOrder, type Situation, type Step, wait } from '../workflow/step.ts';
import type { Task } from '../workflow/task.ts';

/** A task and what to do about it. */
export interface TaskPlan {
  task: Task;
  step: Step;
  /** Absent for a queued task whose turn has not come. */
  situation?: Situation;
  /** Whether a run has it, so that it was not examined. */
  occupied?: boolean;
  /** Whether its step rests on answers that are due to be polled. */
  isDue?: boolean;
  /** Set where the tracker could not be read. */
  failure?: string;
}

/** Past this many failed reads the tracker is taken to be down, and the rest are not asked for. */
export const MOST_FAILURES = 3;

/** Gives each task its next step, in the order of the queue. It writes nothing, and leaves polling to `Poller`. */
export async function planTasks(
  context: InstanceContext,
  tasks: Task[],
  runs: Run[],
  pending = new Map<string, string>(),
): Promise<TaskPlan[]> {
  const entries: TaskPlan[] = [];
  const failures: string[] = [];
  for (const task of tasks.toSorted(inQueueOrder)) {
    const run = runs.find((one) => one.task.id === task.id);
    const unwritten = pending.get(task.id);
    const lastStraw = failures[MOST_FAILURES - 1];
    try {
      if (run) entries.push({ task, occupied: true, step: wait(`its run is ${run.phase}`) });
      else if (unwritten) entries.push({ task, step: wait(`a change waits to be written: ${unwritten}`) });
      else entries.push(lastStraw ? unread(task, lastStraw) : await glanceWithoutPolling(context, task));
    } catch (error) {
      failures.push(messageOf(error));
      entries.push(unread(task, messageOf(error)));
    }
  }
  return entries;
}

export async function examine(context: InstanceContext, task: Task): Promise<Situation & { step: Step }> {
  const [blockers, history] = [await blockersOf(context, task), await context.tracker.history(task)];
  const localState = recall(context.localStates.read(task.id), history);
  const parents = isStacked(history.stack) ? await context.tracker.parents(task) : undefined;
  return withStep(context, { task, history, blockers, localState, parents });
}

export function withStep({ branchChecks, rules }: InstanceContext, known: Situation): Situation & { step: Step } {
  const situation = { ...known, branchCheck: branchChecks.of(known) };
  return { ...situation, step: nextStep(situation, rules, Date.now()) };
}

export function planOfSituation({ step, ...situation }: Situation & { step: Step }): TaskPlan {
  return { task: situation.task, step, situation };
}

export function unread(task: Task, failure: string): TaskPlan {
  return { task, failure, step: wait(`cannot be read: ${failure}`) };
}

async function glanceWithoutPolling(context: InstanceContext, task: Task): Promise<TaskPlan> {
  const read = () => glanceAt(context, task);
  const { value, isDue } = (await context.tracker.withoutPolling?.(task.id, read)) ?? { value: await read() };
  return { ...value, isDue };
}

export async function glanceAt(context: InstanceContext, task: Task): Promise<TaskPlan> {
  const step = task.state === 'todo' && stepWithoutHistory(task, await blockersOf(context, task), context.rules);
  return step ? { task, step } : planOfSituation(await examine(context, task));
}

async function blockersOf({ tracker }: InstanceContext, task: Task): Promise<string[]> {
  return task.state === 'todo' || task.state === 'blocked' ? tracker.blockers(task) : [];
}
