import type { InstanceContext } from '../../instances/context.ts';
import { runBaseFor } from '../../merging/run-base.ts';
import { type Attached, saveAttached } from '../../runs/attached.ts';
import { newRunId } from '../../runs/run-store.ts';
import { cutSetUpShort } from '../../runs/setup-command.ts';
import { Refusal } from '../../text/errors.ts';
import { needsNewBranch } from '../../workflow/local-state.ts';
import type { Situation } from '../../workflow/step.ts';
import { kindOf } from '../../workflow/task.ts';
import { delivers } from '../../workflow/task-kinds.ts';

/** Readies a held task's folder as its next run would find it. The caller has the task's lock. */
export async function openFolder(context: InstanceContext, situation: Situation): Promise<Attached> {
  const { workspace, localStates, stateDir } = context;
  const { task, history, localState } = situation;
  await cutSetUpShort(context, task.id);
  const obstacle = await workspace.obstacle(task.id);
  if (obstacle) throw new Refusal(obstacle);
  const step = { type: 'run', reason: '', role: 'author', trigger: 'task', attempt: 0 } as const;
  const runBase = await runBaseFor(context, { ...situation, step });
  if ('problem' in runBase) throw new Refusal(runBase.problem);
  const { base } = runBase;
  const kept = needsNewBranch(localState, history) ? undefined : localState.branch;
  const branch = delivers(kindOf(task), 'commits') ? (kept ?? (await workspace.freeBranch(task.id))) : undefined;

  localStates.runPlanned(task.id, localState);
  const opened = await workspace.open(task.id, { base, branch, restore: localState.backup });
  const attached = { id: newRunId(Date.now()), base, branch, since: opened.commit };
  saveAttached(stateDir, task.id, attached);
  if (opened.backup)
    context.log('warn', `its commits conflict with the remote branch, and are in backup ${opened.backup.id}`, {
      task: task.id,
    });
  if (opened.unrestored)
    context.log('warn', `backup ${localState.backup} is kept, but was not restored: ${opened.unrestored}`, {
      task: task.id,
    });
  return attached;
}
