import { tellOperator } from '../notifications/tell-operator.ts';
import type { Check, Evidence } from '../workflow/run.ts';
import type { ActiveRun } from './active-run.ts';
import { hasStarted, runCommand } from './run-command.ts';

/** What the pre-push hook has against the commit. A hook that runs the tests may refuse the base as well. */
export async function prePushObjection(
  active: ActiveRun,
  branch: string,
  commit: string,
): Promise<Evidence['objection']> {
  const { context, run } = active;
  const own = await askHook(active, 'pre-push', branch, commit);
  if (!own || own.passed) return undefined;
  const objection = { by: 'pre-push', output: own.output } as const;
  if (run.role !== 'author' || (active.interruption && !hasStarted(active, 'base-pre-push'))) return objection;

  const start = await context.workspace.forkPoint(run.terms.base, commit);
  const base = await askHook(active, 'base-pre-push', branch, start);
  if (!base || base.passed || active.interruption) return objection;
  const text = `The pre-push hook refuses ${run.terms.base} itself, at ${start.slice(0, 8)}. Until that is fixed, no work can be pushed.`;
  await tellOperator(context, { key: `base pre-push ${start}`, event: 'base', text });
  return { ...objection, refusesBase: true };
}

async function askHook(
  active: ActiveRun,
  name: 'pre-push' | 'base-pre-push',
  branch: string,
  commit: string,
): Promise<Check | undefined> {
  const { workspace } = active.context;
  const { id, task } = active.run;
  const cwd = workspace.folderOf(task.id);
  // The folder may still be in the hands of the second hook, which an earlier process started.
  if (name === 'pre-push' && hasStarted(active, 'base-pre-push')) return runCommand(active, name, ':', cwd);
  const isNew = !hasStarted(active, name);
  if (isNew && name === 'base-pre-push') await workspace.detachAt(task.id, commit);
  const line = isNew ? await workspace.prePushCommand(task.id, branch, commit) : ':';
  if (!line && name === 'pre-push') return undefined;
  const result = await runCommand(active, name, line ?? ':', cwd);
  const reason = {
    id: `${id}-${name === 'pre-push' ? 'hook' : 'base-hook'}`,
    cause: 'left over after the pre-push hook',
  };
  active.logBackup(await workspace.backUpAndClean(task.id, reason));
  return result ?? askHook(active, name, branch, commit);
}
