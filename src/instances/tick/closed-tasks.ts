// What is left to do for a task that was closed, or whose work was merged.

import { deleteCombinedBranch } from '../../merging/combined-branch.ts';
import { createSuggested } from '../../operator/follow-ups.ts';
import type { TaskPlan } from '../../queue/plan-tasks.ts';
import { isFolderTaken } from '../../runs/attached.ts';
import { cancelSetUp } from '../../runs/setup-command.ts';
import { confirmedFollowUps } from '../../workflow/feedback.ts';
import { fileList } from '../../workflow/result-text.ts';
import type { Task } from '../../workflow/task.ts';
import { isMerged } from '../../workflow/updates.ts';
import type { InstanceContext } from '../context.ts';

/**
 * Missing from the list proves nothing, so each such task is read. `unlisted` remembers those that turned out to be
 * open, or could not be cleared away, and they are not asked about again.
 */
export async function clearClosedTasks(
  context: InstanceContext,
  tasks: Task[],
  spared: string[],
  unlisted: Set<string>,
): Promise<void> {
  const listed = new Set(tasks.map((task) => task.id));
  for (const id of new Set([...context.workspace.tasks(), ...context.localStates.tasks()])) {
    if (listed.has(id)) unlisted.delete(id);
    if (listed.has(id) || spared.includes(id) || unlisted.has(id) || isFolderTaken(context.stateDir, id)) continue;
    const isClosed = (await context.tracker.read(id)) === 'closed';
    if (isClosed) await honourConfirmations(context, id);
    unlisted.add(id);
    if (isClosed) await clearAway(context, id);
  }
}

/** A merge into another branch than the default one closes no issue. `tried` keeps a failure from repeating at every tick. */
export async function clearMergedTasks(
  context: InstanceContext,
  entries: TaskPlan[],
  tried: Set<string>,
): Promise<void> {
  for (const { task, step, situation } of entries) {
    const isOver = task.state === 'review' && step.type === 'wait' && situation && isMerged(situation);
    const key = `merged ${task.id} ${situation?.history.commit}`;
    if (!isOver || tried.has(key)) continue;
    tried.add(key);
    await removeFolder(context, task.id, 'merged');
    await deleteCombinedBranch(context, task.id, async () => situation.history.pull);
  }
}

/** GitHub's "Close with comment" confirms follow-up issues and closes the report's issue in one go. */
async function honourConfirmations(context: InstanceContext, id: string): Promise<void> {
  const last = context.localStates.read(id)?.suggested ? await context.tracker.readClosed?.(id) : undefined;
  if (!last) return;
  for (const line of await createSuggested(context, last, confirmedFollowUps(last.history))) {
    context.log('info', `created the follow-up issue ${line}`, { task: id });
  }
}

async function clearAway(context: InstanceContext, id: string): Promise<void> {
  await removeFolder(context, id, 'closed');
  const { tracker, localStates } = context;
  localStates.forget(id);
  if (tracker.pulls)
    await deleteCombinedBranch(context, id, async () => (await tracker.readClosed?.(id))?.history.pull);
}

async function removeFolder(context: InstanceContext, id: string, cause: 'closed' | 'merged'): Promise<void> {
  await cancelSetUp(context, id);
  if (context.workspace.hasFilesOf(id)) {
    const { backup, unsaved } = await context.workspace.remove(id);
    const saved = backup ? `; its other files are in backup ${backup.id}` : '';
    context.log('info', `${cause}, so its folder is removed${saved}`, { task: id });
    if (unsaved.length > 0)
      context.log('warn', `too large for the backup, and ignored by git: ${fileList(unsaved)}`, { task: id });
  }
  context.runs.revision++;
}
