// A task's folder while a person works in it. The record outlives a terminal that dies, and the next tick tidies up.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { InstanceContext } from '../instances/context.ts';
import { type Held, holderOf, tryClaim } from '../locks/claims.ts';
import { ProcessIdentity } from '../processes/identity.ts';
import { endTree } from '../processes/tree.ts';
import { listFolder } from '../storage/files.ts';
import { readStored, writeStored } from '../storage/stored.ts';
import { messageOf } from '../text/errors.ts';
import { NEVER_STARTED } from '../workflow/agent-result.ts';
import { afterSandbox } from './confine-agent.ts';
import { runDir } from './run-store.ts';

const Attached = z.object({
  /** Names its backup, and its folder in `runs/`. */
  id: z.string(),
  base: z.string(),
  branch: z.string().optional(),
  /** The commit that the person began at. */
  since: z.string(),
  program: z.object({ identity: ProcessIdentity, tag: z.string() }).optional(),
});
export type Attached = z.infer<typeof Attached>;

export function lockTask(stateDir: string, task: string): Promise<Held | undefined> {
  return tryClaim(lockOf(stateDir, task));
}

export function isAttached(stateDir: string, task: string): boolean {
  return holderOf(lockOf(stateDir, task)) !== undefined;
}

/** Whether a person has the task's folder, or left it in a state that is not saved yet. */
export function isFolderTaken(stateDir: string, task: string): boolean {
  return isAttached(stateDir, task) || existsSync(recordOf(stateDir, task));
}

export function saveAttached(stateDir: string, task: string, attached: Attached): void {
  writeStored(recordOf(stateDir, task), attached);
}

/** Keeps the person's commits, and backs up their other changes for the next run to get back. The caller has the lock. */
export async function takeFolderBack(context: InstanceContext, task: string): Promise<void> {
  const { stateDir, workspace, localStates } = context;
  const attached = readStored(recordOf(stateDir, task), Attached);
  if (!attached) return;
  const { id, base, branch, since, program } = attached;
  if (program) await endTree(program.identity, program.tag);
  afterSandbox(context, runDir(stateDir, id), { ...NEVER_STARTED, kind: 'completed' });
  const reason = { id, cause: 'left uncommitted by the operator' };
  const { backup, stripped } = await workspace.collect(task, { base, branch, since, reason });
  await workspace.close(task);
  localStates.detached(task, {
    branch,
    backup: backup?.id,
    withheld: stripped && { files: stripped.files, backup: stripped.backup?.id },
  });
  rmSync(runDir(stateDir, id), { recursive: true, force: true });
  rmSync(recordOf(stateDir, task));
  context.runs.revision++;
}

export async function tidyAfterDeadTerminals(context: InstanceContext): Promise<void> {
  for (const name of listFolder(join(context.stateDir, 'attached')).filter((one) => one.endsWith('.json'))) {
    const task = name.slice(0, -'.json'.length);
    const lock = await lockTask(context.stateDir, task);
    if (!lock) continue;
    try {
      await takeFolderBack(context, task);
      context.log('info', 'the terminal that was attached is gone; its work is saved, and the task stays held', {
        task,
      });
    } catch (error) {
      context.log('warn', `cannot save what was done while attached: ${messageOf(error)}`, { task });
    } finally {
      await lock.release();
    }
  }
}

function lockOf(stateDir: string, task: string): string {
  return join(stateDir, 'locks', `attached-${task}`);
}

function recordOf(stateDir: string, task: string): string {
  return join(stateDir, 'attached', `${task}.json`);
}
