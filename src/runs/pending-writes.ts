import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { InstanceContext } from '../instances/context.ts';
import { enterInLedger } from '../ledger/enter.ts';
import { withMutex } from '../locks/mutex.ts';
import { tellOperator } from '../notifications/tell-operator.ts';
import { listFolder } from '../storage/files.ts';
import { readStoredOr, writeStored } from '../storage/stored.ts';
import { messageOf } from '../text/errors.ts';
import { Change } from '../workflow/change.ts';
import { TaskName } from '../workflow/run.ts';
import type { Move } from '../workflow/step.ts';
import type { Task } from '../workflow/task.ts';

const PendingWrite = z.object({ task: TaskName, change: Change });
type PendingWrite = z.infer<typeof PendingWrite>;

const NEWS = { question: 'needs an answer', stuck: 'is stuck', review: 'is ready for review', held: 'needs you' };

/** Moves a task between runs. The change is on disk first, so that a later tick finishes it after a failure or a crash. */
export async function move(
  context: InstanceContext,
  task: Task,
  round: string,
  wanted: Move,
): Promise<'recorded' | 'void'> {
  const { id, ref, title, url, state } = task;
  const change = { ...wanted, op: `${Date.now()}-${randomUUID().slice(0, 8)}`, round, from: state };
  const write = { task: { id, ref, title, url }, change };
  return alone(context, () => {
    writeStored(pathOf(context, change.op), write);
    return send(context, write);
  });
}

/** Finishes the pending changes, oldest first. Gives the tasks that still have one, with the cause. */
export async function flushOutbox(context: InstanceContext): Promise<Map<string, string>> {
  const pending = new Map<string, string>();
  const waiting = (): string[] => listFolder(folderOf(context)).filter((file) => file.endsWith('.json'));
  if (waiting().length === 0) return pending;
  await alone(context, async () => {
    for (const name of waiting()) {
      const write = readStoredOr(join(folderOf(context), name), PendingWrite, (problem) =>
        context.log('error', problem),
      );
      if (!write || pending.has(write.task.id)) continue;
      await send(context, write).catch((error) => pending.set(write.task.id, messageOf(error)));
    }
  });
  return pending;
}

/** The one way that a change reaches the tracker, for runs too. */
export async function recordAndAnnounce(
  context: InstanceContext,
  { task, change }: PendingWrite,
  run?: string,
): Promise<'recorded' | 'void'> {
  const { op, cause, from, to, summary } = change;
  const result = await context.tracker.record(task.id, change);
  if (result === 'void') return result;
  await enterInLedger(context, 'write', op, { task: task.id, cause, from, to });
  const link = change.pull?.url;
  context.log('info', `${to}: ${summary}${link ? ` ${link}` : ''}`, { task: task.id, run });
  const event = eventOf(change);
  if (event) {
    const text = `${task.ref} ${task.title} ${NEWS[event]}. ${summary}`;
    await tellOperator(context, { key: op, event, text, task: task.id, url: link ?? task.url });
  }
  return result;
}

function eventOf({ cause, from, to }: Change): keyof typeof NEWS | undefined {
  if (to === from || cause === 'restacked') return undefined;
  if (cause === 'unresolved') return 'held';
  return to === 'stuck' || to === 'question' || (to === 'review' && cause !== 'postponed') ? to : undefined;
}

async function send(context: InstanceContext, write: PendingWrite): Promise<'recorded' | 'void'> {
  const result = await recordAndAnnounce(context, write);
  rmSync(pathOf(context, write.change.op), { force: true });
  return result;
}

/** A tick must not take a change that the operator is sending this moment for one that was left behind. */
function alone<T>(context: InstanceContext, work: () => Promise<T>): Promise<T> {
  return withMutex(join(context.stateDir, 'locks/outbox'), work);
}

function folderOf(context: InstanceContext): string {
  return join(context.stateDir, 'pending');
}

function pathOf(context: InstanceContext, op: string): string {
  return join(folderOf(context), `${op}.json`);
}
