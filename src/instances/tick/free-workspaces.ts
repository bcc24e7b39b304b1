import { lowDisk } from '../../queue/limits.ts';
import type { TaskPlan } from '../../queue/plan-tasks.ts';
import { isFolderTaken, lockTask } from '../../runs/attached.ts';
import { isSettingUp } from '../../runs/setup-command.ts';
import { messageOf } from '../../text/errors.ts';
import { HOUR, MINUTE } from '../../text/time.ts';
import type { InstanceContext } from '../context.ts';

/** Frees the folders of open tasks: those that have lain idle, and while the disk is low any, the longest unused first. */
export class WorkspaceFreer {
  #nextLookAt = 0;
  /** When each folder that had to stay was last used. It is tried again once that changes. */
  readonly #kept = new Map<string, number>();

  /** Begins nothing after `until`. True if more is left to do. */
  async advance(context: InstanceContext, entries: TaskPlan[], until: number): Promise<boolean> {
    if (Date.now() < this.#nextLookAt) return false;
    const { workspace, settings } = context;
    const needed = entries.filter(({ step, occupied }) => occupied || step.type === 'run').map(({ task }) => task.id);
    const spared = new Set([...needed, ...context.runs.unfinished().map(({ task }) => task.id)]);
    const folders = workspace
      .tasks()
      .map((task) => ({ task, usedAt: workspace.lastUse(task) }))
      .filter(({ task, usedAt }) => !spared.has(task) && this.#kept.get(task) !== usedAt)
      .filter(({ task }) => !isSettingUp(context, task) && !isFolderTaken(context.stateDir, task))
      .sort((a, b) => a.usedAt - b.usedAt);
    for (const [index, { task, usedAt }] of folders.entries()) {
      const isIdle = Date.now() - usedAt > settings.WORKSPACE_IDLE_HOURS * HOUR;
      if (!isIdle && !lowDisk(context)) break;
      if (index > 0 && Date.now() > until) return true;
      const obstacle = await free(context, task, isIdle ? 'it has lain idle' : 'the disk is low').catch(messageOf);
      if (!obstacle) continue;
      this.#kept.set(task, workspace.lastUse(task));
      context.log('warn', `its folder is not freed: ${obstacle}`, { task });
    }
    this.#nextLookAt = Date.now() + MINUTE;
    return false;
  }
}

/** Says why not, if the folder has to stay. */
async function free(context: InstanceContext, task: string, cause: string): Promise<string | undefined> {
  const lock = await lockTask(context.stateDir, task);
  if (!lock) return 'someone is attached to it';
  try {
    const freed = await context.workspace.free(task);
    if ('obstacle' in freed) return freed.obstacle;
    const saved = freed.backup ? `; its other files are in backup ${freed.backup.id}` : '';
    context.log('info', `${cause}, so its folder is freed${saved}`, { task });
    context.runs.revision++;
    return undefined;
  } finally {
    await lock.release();
  }
}
