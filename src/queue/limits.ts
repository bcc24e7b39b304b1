import type { InstanceContext } from '../instances/context.ts';
import { freeDiskMb } from '../storage/files.ts';
import { counted, dollars } from '../text/words.ts';
import type { RunStep } from '../workflow/step.ts';
import type { Task } from '../workflow/task.ts';

/** The limit of the operator's that keeps this run from starting, if one does. */
export function limitReached(
  context: InstanceContext,
  task: Task,
  step: RunStep,
  openReviews: number,
): string | undefined {
  const { MAX_OPEN_REVIEWS } = context.settings;
  if (step.role === 'maintenance' || step.byGit) return lowDisk(context);
  if (task.state === 'todo' && MAX_OPEN_REVIEWS !== undefined && openReviews >= MAX_OPEN_REVIEWS) {
    return `held back: ${counted(openReviews, 'open review')}, and MAX_OPEN_REVIEWS is ${MAX_OPEN_REVIEWS}; merge or close one`;
  }
  return spentBudget(context) ?? lowDisk(context);
}

/** No run starts unconfined unless the settings say so. */
export async function sandboxProblem({ sandbox }: InstanceContext): Promise<string | undefined> {
  const fault = await sandbox.fault();
  return fault && `held back: ${fault.problem} ${fault.fix}`;
}

export function spentBudget({ settings: { DAILY_BUDGET_USD }, runs }: InstanceContext): string | undefined {
  if (DAILY_BUDGET_USD === undefined || runs.spentToday(Date.now()).costUsd < DAILY_BUDGET_USD) return undefined;
  return `held back until tomorrow: the daily budget of ${dollars(DAILY_BUDGET_USD)} is spent`;
}

export function lowDisk({ stateDir, settings, host }: InstanceContext): string | undefined {
  const { minFreeDiskMb } = host.config();
  const freeMb = freeDiskMb([stateDir, settings.WORKDIR]);
  if (freeMb >= minFreeDiskMb) return undefined;
  return `held back: ${Math.floor(freeMb)} MB of disk is free, and minFreeDiskMb is ${minFreeDiskMb}; free some space`;
}
