import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { InstanceContext } from '../instances/context.ts';
import { withMutex } from '../locks/mutex.ts';
import { Refusal } from '../text/errors.ts';
import { choiceProblem } from '../workflow/model-choice.ts';
import type { ActionResult, InstanceAction } from './actions.ts';

export async function add(
  { tracker, stateDir }: InstanceContext,
  { type: _type, instance: _instance, ...task }: Extract<InstanceAction, { type: 'add' }>,
): Promise<ActionResult> {
  const problem = choiceProblem(task);
  if (problem) throw new Refusal(`${problem}.`);
  const create = () => tracker.create({ ...task, op: randomUUID() });
  // Two calls at once would each find the key free.
  const { id, ref, url, duplicate } = await (task.key ? withMutex(join(stateDir, 'locks/add'), create) : create());
  if (!duplicate) return { message: `Queued ${ref}${url ? `: ${url}` : '.'}`, task: id };
  const why = task.key ? `has the key ${task.key} and is not finished` : 'already asks for this';
  return { message: `${ref} ${why}, so nothing was added.`, task: id, duplicate };
}
