import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { enterInLedger, type Scribe } from '../../notifications/tell-operator.ts';
import { isSettingUp } from '../../runs/setup-command.ts';
import { listFolder } from '../../storage/files.ts';
import { isWithin } from '../../storage/paths.ts';
import { Refusal } from '../../text/errors.ts';
import { counted } from '../../text/words.ts';
import type { ActionResult, InstanceAction } from '../../workflow/overview.ts';
import { usesWorkspace } from '../../workflow/run.ts';
import { deleteBackup, restoreBackupTo } from '../../workspace/backups/backups.ts';
import type { Ground, Site } from '../context.ts';
import { isPaused, PAUSED, setPaused } from '../tick/limits.ts';
import { actOnTask } from './task-actions.ts';

/** Sees a run through to its end after it was asked to end early. False if that takes long. */
export type AwaitRun = (id: string) => Promise<boolean>;

/** Pausing and backups need no site, so they work when the settings are bad or the clone is gone. */
export interface Reach {
  ground: Ground;
  site(): Promise<Site>;
  awaitRun: AwaitRun;
}

export async function act(reach: Reach, action: InstanceAction): Promise<ActionResult> {
  const result = await carryOut(reach, action);
  const scribe = await reach.site().catch(() => scribeWithoutSettings(reach.ground));
  const task = 'task' in action ? action.task : result.task;
  await enterInLedger(scribe, 'operator', randomUUID(), { action: action.type, task });
  scribe.log('info', `operator: ${result.message}`, { task });
  return result;
}

function scribeWithoutSettings({ name, stateDir, logFile }: Ground): Scribe {
  return { stateDir, settings: { WORKER_ID: name }, log: (kind, text) => logFile.write({ kind, text }) };
}

async function carryOut({ ground, site, awaitRun }: Reach, action: InstanceAction): Promise<ActionResult> {
  const { name, stateDir, host, runs } = ground;
  switch (action.type) {
    case 'add': {
      const { title, body, kind } = action;
      const { tracker } = await site();
      const { id, ref, url, duplicate } = await tracker.create({ op: randomUUID(), title, body, kind });
      if (duplicate) return { message: `${ref} already asks for this, so nothing was added.`, task: id };
      return { message: `Queued ${ref}${url ? `: ${url}` : '.'}`, task: id };
    }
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
      refuseIfInUse(ground, action.to);
      const { restored } = await restoreBackupTo(stateDir, action.backup, action.to, host.env);
      return { message: `Restored ${counted(restored.length, 'file')} to ${action.to}.` };
    }
    case 'delete-backup':
      deleteBackup(stateDir, action.backup);
      runs.revision++;
      return { message: `Deleted backup ${action.backup}.` };
    default:
      return actOnTask(await site(), action, awaitRun);
  }
}

/** While a run has a task's folder, its git config is the agent's, and git outside the sandbox would obey it. */
function refuseIfInUse(ground: Ground, folder: string): void {
  const root = join(ground.stateDir, 'workspaces');
  if (!isWithin(folder, root)) return;
  const task = listFolder(root).find((name) => isWithin(folder, join(root, name))) ?? '';
  const isRunning = ground.runs.unfinished().some((run) => run.task.id === task && usesWorkspace(run));
  if (task.startsWith('.') || isRunning || (task && isSettingUp(ground, task))) {
    throw new Refusal(`Nothing was restored, since a run is at work in ${folder}. Pause its task first.`);
  }
}
