// What the operator can ask for, and the answer.
import * as z from 'zod';
import { ModelChoice } from '../workflow/model-choice.ts';
import { Priority } from '../workflow/task.ts';
import { TaskKind } from '../workflow/task-kinds.ts';

const instance = z.string();
const task = z.string();

/** What the operator can ask of one instance. */
export const InstanceAction = z.discriminatedUnion('type', [
  z.object({
    type: z.enum(['reopen', 'unblock', 'pause', 'unpause', 'stop', 'attach', 'sync', 'accept', 'cancel']),
    instance,
    task,
  }),
  z.object({ type: z.enum(['reply', 'reject']), instance, task, text: z.string().trim().min(1) }),
  /** With no numbers: all of them. */
  z.object({ type: z.literal('follow-ups'), instance, task, numbers: z.array(z.number()).optional() }),
  z.object({ type: z.literal('priority'), instance, task, priority: Priority }),
  z.object({
    type: z.literal('add'),
    instance,
    title: z.string().trim().min(1),
    body: z.string(),
    kind: TaskKind,
    priority: Priority.optional(),
    ...ModelChoice.shape,
    /** Nothing is added while a task with this key is unfinished. */
    key: z
      .string()
      .trim()
      .min(1)
      .max(200)
      .regex(/^[^\r\n]*$/)
      .optional(),
  }),
  z.object({ type: z.enum(['pause-instance', 'unpause-instance']), instance }),
  z.object({ type: z.literal('restore-backup'), instance, backup: z.string(), to: z.string() }),
  z.object({ type: z.literal('delete-backup'), instance, backup: z.string() }),
]);
export type InstanceAction = z.infer<typeof InstanceAction>;

export const ActionResult = z.object({
  /** One sentence on what was done. */
  message: z.string(),
  /** The id of the task that it made. */
  task: z.string().optional(),
  /** After an add that queued nothing, since `task` already asks for it. */
  duplicate: z.boolean().optional(),
  /** After a reply: the run that is being corrected with it. */
  run: z.string().optional(),
  /** After a reply that starts nothing by itself: the action that would go on with it. */
  offer: z.enum(['unpause', 'reopen']).optional(),
});
export type ActionResult = z.infer<typeof ActionResult>;
