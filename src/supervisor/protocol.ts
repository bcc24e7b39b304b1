// JSON-RPC 2.0 on the supervisor's Unix socket, one message a line.
import * as z from 'zod';
import { ActionResult, InstanceAction } from '../operator/actions.ts';
import {
  AccountRow,
  BackupRow,
  InstanceRow,
  LogLine,
  RunRow,
  ShownTask,
  Tally,
  TaskDetail,
  TaskRow,
} from '../overview/rows.ts';
import { MergePlan, MergeResult } from '../workflow/merge-plan.ts';

export const Snapshot = z.object({
  supervisor: z.object({
    pid: z.number(),
    version: z.string(),
    startedAt: z.string(),
    draining: z.boolean(),
    /** Shown on every screen, such as the demo's word that its agent is a script. */
    notice: z.string().optional(),
  }),
  instances: z.array(InstanceRow),
  accounts: z.array(AccountRow),
  tasks: z.array(TaskRow),
});
export type Snapshot = z.infer<typeof Snapshot>;

const TaskKey = z.object({ instance: z.string(), id: z.string() });

/** Rows that are new or changed, and the keys of those that went. `accounts` is the whole list. */
export const Changes = Snapshot.partial().extend({
  goneInstances: z.array(z.string()).optional(),
  goneTasks: z.array(TaskKey).optional(),
});
export type Changes = z.infer<typeof Changes>;

export const Action = z.union([
  InstanceAction,
  z.object({ type: z.literal('tick'), instance: z.string() }),
  z.object({ type: z.literal('resume-account'), account: z.string() }),
]);
export type Action = z.infer<typeof Action>;

/** Each field that is given narrows the lines. */
export const LogFilter = z.object({
  instance: z.string().optional(),
  task: z.string().optional(),
  run: z.string().optional(),
});
export type LogFilter = z.infer<typeof LogFilter>;

const None = z.object({});
const Text = z.object({ text: z.string() });
const OfInstance = z.object({ instance: z.string().optional() });
const ById = TaskKey;

export const METHODS = {
  snapshot: { params: None, result: Snapshot },
  /** A snapshot with only its first tasks, and the counts of all. */
  glance: { params: z.object({ tasks: z.number().int().min(0) }), result: Snapshot.extend({ tally: Tally }) },
  /** The snapshot, and from that moment `changed` notifications. */
  subscribe: { params: None, result: Snapshot },
  /** The last `past` lines, and from that moment `log` notifications. It replaces the connection's earlier stream. */
  followLog: {
    params: LogFilter.extend({ past: z.number().int().min(0).max(10_000) }),
    result: z.object({ stream: z.number(), lines: z.array(LogLine) }),
  },
  act: { params: Action, result: ActionResult },
  /** Makes the trial merge if there is no current one. With no `tasks`, it takes all that are in review. */
  planMerge: {
    params: z.object({ instance: z.string(), tasks: z.array(z.string()).optional(), retest: z.boolean().optional() }),
    result: MergePlan,
  },
  merge: { params: MergePlan, result: MergeResult },
  detail: { params: ById, result: TaskDetail },
  show: { params: ById, result: ShownTask },
  diff: { params: ById, result: Text },
  /** Newest first. */
  runs: {
    params: OfInstance.extend({ limit: z.int().min(1).optional(), before: z.string().optional() }),
    result: z.array(RunRow),
  },
  prompt: { params: ById, result: Text },
  /** Newest first. */
  backups: { params: OfInstance, result: z.array(BackupRow) },
  backupDiff: { params: ById, result: Text },
  drain: { params: None, result: ActionResult },
} as const;

export const NOTIFICATIONS = {
  changed: Changes,
  /** `dropped` counts the lines that this client lost by reading too slowly. */
  log: z.object({ stream: z.number(), lines: z.array(LogLine), dropped: z.number() }),
} as const;

export type Method = keyof typeof METHODS;
export type Params<M extends Method> = z.infer<(typeof METHODS)[M]['params']>;
export type Result<M extends Method> = z.infer<(typeof METHODS)[M]['result']>;
export type NotificationName = keyof typeof NOTIFICATIONS;
export type Notification<N extends NotificationName> = z.infer<(typeof NOTIFICATIONS)[N]>;
