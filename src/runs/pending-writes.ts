import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Site } from '../instances/context.ts';
import { withMutex } from '../locks/mutex.ts';
import { enterInLedger, tellOperator } from '../notifications/tell-operator.ts';
import { listFolder } from '../storage/files.ts';
import { readStoredOr, writeStored } from '../storage/stored.ts';
import { messageOf } from '../text/errors.ts';
import { Change } from '../workflow/change.ts';
import { Run } from '../workflow/run.ts';
import type { Move } from '../workflow/step.ts';
import type { Task } from '../workflow/task.ts';

const Letter = z.object({ task: Run.shape.task, change: Change });
type Letter = z.infer<typeof Letter>;

/** Moves a task between runs. The change is on disk first, so that a later tick finishes it after a failure or a crash. */
export async function move(site: Site, task: Task, round: string, wanted: Move): Promise<'recorded' | 'void'> {
  const { id, ref, title, url, state } = task;
  const change = { ...wanted, op: `${Date.now()}-${randomUUID().slice(0, 8)}`, round, from: state };
  const letter = { task: { id, ref, title, url }, change };
  return alone(site, () => {
    writeStored(pathOf(site, change.op), letter);
    return send(site, letter);
  });
}

/** Finishes the pending changes, oldest first. Gives the tasks that still have one, with the cause. */
export async function flushOutbox(site: Site): Promise<Map<string, string>> {
  const pending = new Map<string, string>();
  const waiting = (): string[] => listFolder(folderOf(site)).filter((file) => file.endsWith('.json'));
  if (waiting().length === 0) return pending;
  await alone(site, async () => {
    for (const name of waiting()) {
      const letter = readStoredOr(join(folderOf(site), name), Letter, (problem) => site.log('error', problem));
      if (!letter || pending.has(letter.task.id)) continue;
      await send(site, letter).catch((error) => pending.set(letter.task.id, messageOf(error)));
    }
  });
  return pending;
}

/** The one way that a change reaches the tracker, for runs too. */
export async function recordAndAnnounce(
  site: Site,
  { task, change }: Letter,
  run?: string,
): Promise<'recorded' | 'void'> {
  const { op, cause, from, to, summary } = change;
  const result = await site.tracker.record(task.id, change);
  if (result === 'void') return result;
  await enterInLedger(site, 'write', op, { task: task.id, cause, from, to });
  const link = change.pull?.url;
  site.log('info', `${to}: ${summary}${link ? ` ${link}` : ''}`, { task: task.id, run });
  if (to !== from && (to === 'stuck' || (to === 'review' && cause !== 'postponed'))) {
    const text = `${task.ref} ${task.title} is ${to === 'stuck' ? 'stuck' : 'ready for review'}. ${summary}`;
    await tellOperator(site, { key: op, event: to, text, task: task.id, url: link ?? task.url });
  }
  return result;
}

async function send(site: Site, letter: Letter): Promise<'recorded' | 'void'> {
  const result = await recordAndAnnounce(site, letter);
  rmSync(pathOf(site, letter.change.op), { force: true });
  return result;
}

/** A tick must not take a change that the operator is sending this moment for one that was left behind. */
function alone<T>(site: Site, work: () => Promise<T>): Promise<T> {
  return withMutex(join(site.stateDir, 'locks/outbox'), work);
}

function folderOf(site: Site): string {
  return join(site.stateDir, 'pending');
}

function pathOf(site: Site, op: string): string {
  return join(folderOf(site), `${op}.json`);
}
