import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { InstanceContext, InstanceCore } from '../instances/context.ts';
import { enterInLedger, type LedgerWriter } from '../ledger/enter.ts';
import { isPaused, PAUSED, setPaused } from '../queue/pause.ts';
import { isFolderTaken } from '../runs/attached.ts';
import { isSettingUp } from '../runs/setup-command.ts';
import { listFolder } from '../storage/files.ts';
import { isWithin } from '../storage/paths.ts';
import { Refusal } from '../text/errors.ts';
import { counted } from '../text/words.ts';
import { usesWorkspace } from '../workflow/run.ts';
import { deleteBackup, restoreBackupTo } from '../workspace/backups/backups.ts';
import type { ActionResult, InstanceAction } from './actions.ts';
import { add } from './add.ts';
import { actOnTask } from './task-actions.ts';

/** Sees a run through to its end after it was asked to end early. False if that takes long. */
export type AwaitRun = (id: string) => Promise<boolean>;

/** Pausing and backups need no context, so they work when the settings are bad or the clone is gone. */
export interface ActionDependencies {
  core: InstanceCore;
  context(): Promise<InstanceContext>;
  awaitRun: AwaitRun;
}

export async function act(dependencies: ActionDependencies, action: InstanceAction): Promise<ActionResult> {
  const result = await carryOut(dependencies, action);
  const writer = await dependencies.context().catch(() => writerWithoutSettings(dependencies.core));
  const task = 'task' in action ? action.task : result.task;
  await enterInLedger(writer, 'operator', randomUUID(), { action: action.type, task });
  writer.log('info', `operator: ${result.message}`, { task });
  return result;
}

function writerWithoutSettings({ name, stateDir, logFile }: InstanceCore): LedgerWriter {
  return { stateDir, settings: { WORKER_ID: name }, log: (kind, text) => logFile.write({ kind, text }) };
}

async function carryOut(
  { core, context, awaitRun }: ActionDependencies,
  action: InstanceAction,
): Promise<ActionResult> {
  const { name, stateDir, host, runs } = core;
  switch (action.type) {
    case 'add':
      return add(await context(), action);
    case 'pause-instance': {
      setPaused(stateDir, true);
      const live = runs.unfinished().filter((run) => usesWorkspace(run) && !runs.interruption(run.id));
      for (const { id } of live) runs.interrupt(id, { type: 'suspend', reason: PAUSED });
      for (const { id } of live) await awaitRun(id);
      const stopped = live.length > 0 ? ` It stopped ${counted(live.length, 'run')}, whose progress is kept.` : '';
      return { message: `${name} is paused, and starts nothing until it is unpaused.${stopped}` };
    }
    case 'unpause-instance':
      if (!isPaused(stateDir)) throw new Refusal(`${name} is not paused.`);
      setPaused(stateDir, false);
      return { message: `${name} takes work again.` };
    case 'restore-backup': {
      refuseIfInUse(core, action.to);
      const { restored } = await restoreBackupTo(stateDir, action.backup, action.to, host.env);
      return { message: `Restored ${counted(restored.length, 'file')} to ${action.to}.` };
    }
    case 'delete-backup':
      deleteBackup(stateDir, action.backup);
      runs.revision++;
      return { message: `Deleted backup ${action.backup}.` };
    default:
      return actOnTask(await context(), action, awaitRun);
  }
}

/** While a run has a task's folder, its git config is the agent's, and git outside the sandbox would obey it. */
function refuseIfInUse(core: InstanceCore, folder: string): void {
  const root = join(core.stateDir, 'workspaces');
  if (!isWithin(folder, root)) return;
  const task = listFolder(root).find((name) => isWithin(folder, join(root, name))) ?? '';
  const isRunning = core.runs.unfinished().some((run) => run.task.id === task && usesWorkspace(run));
  if (task.startsWith('.') || isRunning || (task && (isSettingUp(core, task) || isFolderTaken(core.stateDir, task)))) {
    throw new Refusal(`Nothing was restored, since a run is at work in ${folder}. Pause its task first.`);
  }
}
