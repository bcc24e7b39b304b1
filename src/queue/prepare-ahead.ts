import type { InstanceContext } from '../instances/context.ts';
import type { ContextLoader } from '../instances/context-loader.ts';
import { baseBranchOf } from '../merging/foundation.ts';
import { runBaseFor } from '../merging/run-base.ts';
import { isFolderTaken } from '../runs/attached.ts';
import type { RunManager } from '../runs/run-manager.ts';
import { hasRoomToSetUpAhead, isSettingUp, settleSetUp, setUpAhead, setUpsOf } from '../runs/setup-command.ts';
import { messageOf } from '../text/errors.ts';
import { MINUTE } from '../text/time.ts';
import type { Task } from '../workflow/task.ts';
import { lowDisk, sandboxProblem } from './limits.ts';
import { PAUSED } from './pause.ts';
import { examine, type TaskPlan } from './plan-tasks.ts';
import type { Blocker } from './preconditions.ts';
import type { QueueResult } from './queue.ts';

/** By a later start the base has probably moved, and the work would be done twice. */
const FARTHEST_START = 15 * MINUTE;

/** Readies the workspaces of the tasks that are next in the queue. It claims nothing, and writes nothing to the tracker. */
export class Preparer {
  /** The tasks that were dealt with, well or not, since `#setupKey` last changed. */
  #done = new Set<string>();
  #setupKey?: string;
  #baseMayHaveMoved = false;

  /** Begins nothing after `until`, so that no free account waits for it. True if more is left to do. */
  async advance(
    loader: ContextLoader,
    manager: RunManager,
    { entries, ...queue }: QueueResult & { entries: TaskPlan[] },
    until: number,
  ): Promise<boolean> {
    if (queue.started.size > 0) this.#baseMayHaveMoved = true;
    if (manager.handOff.isUnderWay()) return false;
    let context = await loader.current();
    for (const id of setUpsOf(context).filter((one) => !isFolderTaken(context.stateDir, one))) {
      // The queue itself sees to the task whose turn it is, since that one's failure holds the instance.
      if (queue.blockers.get(id)?.setUpOf === id) continue;
      await settleSetUp(context, manager, id).catch(warning(context, id));
    }
    if (queue.failure) return false;

    const next = nextTasks(context, entries, queue.blockers);
    this.#done = new Set(next.map(({ id }) => id).filter((id) => this.#done.has(id)));
    const isWanted = ({ id }: Task): boolean => !this.#done.has(id) && !isSettingUp(context, id);
    if (!next.some((task) => this.#baseMayHaveMoved || isWanted(task)) || !hasRoomToSetUpAhead(context)) return false;
    if (lowDisk(context) ?? (await sandboxProblem(context))) return false;
    try {
      context = await this.#lookAtBase(loader, context);
    } catch (error) {
      // Once is enough: the task's own start reports it properly.
      for (const { id } of next) this.#done.add(id);
      throw error;
    }

    for (const [index, task] of next.filter(isWanted).entries()) {
      if (!hasRoomToSetUpAhead(context) || manager.handOff.isUnderWay()) return false;
      if (index > 0 && Date.now() > until) return true;
      this.#done.add(task.id);
      await prepare(context, manager, task).catch(warning(context, task.id));
    }
    return false;
  }

  /** If the base or the setup has changed, every task is to be prepared again. */
  async #lookAtBase(loader: ContextLoader, before: InstanceContext): Promise<InstanceContext> {
    this.#baseMayHaveMoved = false;
    const isFetched = Date.now() - loader.fetchedAt <= before.pollIntervalMs();
    const context = isFetched ? before : await loader.fetch();
    const [mirror, base] = [await context.workspace.mirror(), await baseBranchOf(context)];
    await mirror.update(base);
    const key = await context.workspace.setupKey(await mirror.startOf(base));
    if (key !== this.#setupKey) this.#done.clear();
    this.#setupKey = key;
    return context;
  }
}

/** Those that wait only for their turn. */
function nextTasks({ settings }: InstanceContext, entries: TaskPlan[], blockers: Map<string, Blocker>): Task[] {
  const waitsItsTurn = ({ reason, scope, needsPerson, until = 0 }: Blocker): boolean =>
    reason !== PAUSED && !needsPerson && scope !== 'task' && scope !== 'held' && until < Date.now() + FARTHEST_START;
  return entries
    .filter(({ task, step }) => {
      const blocker = blockers.get(task.id);
      return step.type === 'run' && step.role === 'author' && blocker && waitsItsTurn(blocker);
    })
    .slice(0, settings.PREPARE_AHEAD ?? settings.MAX_PARALLEL)
    .map(({ task }) => task);
}

async function prepare(context: InstanceContext, manager: RunManager, task: Task): Promise<void> {
  const { workspace, tracker, stateDir } = context;
  const { step, ...situation } = await examine(context, task);
  if (step.type !== 'run' || step.trigger === 'update') return;
  const fromBase = task.state === 'todo';
  // Finding the base of work that builds on other tasks may push a branch.
  if (fromBase && (situation.history.stack || (await tracker.parents(task)).length > 0)) return;
  // Whatever is in the way is reported when the task's turn comes.
  if (isFolderTaken(stateDir, task.id) || (await workspace.problem()) || (await workspace.obstacle(task.id))) return;
  const runBase = await runBaseFor(context, { ...situation, step });
  if ('base' in runBase) await setUpAhead(context, manager, task.id, { base: runBase.base, fromBase });
}

function warning(context: InstanceContext, task: string): (error: unknown) => void {
  return (error) =>
    context.log('warn', `could not be prepared ahead, and is tried again at its turn: ${messageOf(error)}`, { task });
}
