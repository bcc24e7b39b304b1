import * as z from 'zod';
import { blockValue, findBlocks } from '../../text/blocks.ts';
import { Change, endsClaim } from '../../workflow/change.ts';
import { readDispatcherEvent } from './dispatcher-events.ts';

const Id = z.union([z.string(), z.number()]).transform(String);

/** What a comment of ccloop says in its hidden block. Only `type` and `worker` are certain: older workers wrote less. */
export const TaskEvent = Change.pick({
  cause: true,
  from: true,
  to: true,
  attempts: true,
  expiries: true,
  rejections: true,
  branch: true,
  commit: true,
  backup: true,
  pull: true,
  work: true,
  model: true,
  stack: true,
  answered: true,
  created: true,
})
  .extend({
    op: Id,
    round: Id,
    role: z.enum(['author', 'reviewer']),
    /** When a claim expires, or the lease of a result that awaits its reviewer. */
    expires_at: z.string(),
    /** How many comments it takes, this one included. */
    parts: z.number(),
    /** The comment in which the agent posted the report itself. */
    report_in: z.number(),
    waived: z.array(z.string()),
  })
  .partial()
  .extend({ type: z.enum(['claim', 'abandon', 'state', 'result']), worker: z.string() });
export type TaskEvent = z.infer<typeof TaskEvent>;

/** A trusted event, placed in its round. */
export interface Entry extends TaskEvent {
  op: string;
  round: string;
  commentId: number;
  at: string;
  summary: string;
}

export function readEvent(commentBody: string): TaskEvent | undefined {
  const json = blockValue(
    findBlocks(commentBody, 'event')[0] ?? (commentBody.trimStart().startsWith('{') ? commentBody : ''),
  );
  const event = json === undefined ? undefined : TaskEvent.safeParse(json).data;
  if (event?.op) return event;
  const foreign = readDispatcherEvent(commentBody);
  return foreign ? { ...foreign, ...event } : event;
}

export function eventOf(change: Change, worker: string): TaskEvent {
  const type = endsClaim(change.cause) && change.to !== 'todo' ? 'result' : 'state';
  return TaskEvent.parse({ ...change, type, worker, expires_at: change.holdUntil });
}

export function isChange({ type }: TaskEvent): boolean {
  return type === 'state' || type === 'result';
}

/** Whether it is followed by an `ai-todo` label event, and so by a new round. */
export function queues({ cause, from, to }: Pick<TaskEvent, 'cause' | 'from' | 'to'>): boolean {
  return cause === 'reopen' || (to === 'todo' && from !== 'todo');
}
