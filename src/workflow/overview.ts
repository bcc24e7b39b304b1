// What the operator sees: the rows behind `--json`, the socket and the console.

import * as z from 'zod';
import { ModelRest, Shares, Spend, UsageWindows } from './agent-result.ts';
import { DiffSize } from './branch-check.ts';
import { Work } from './change.ts';
import { CHECKS } from './history.ts';
import { ModelChoice } from './model-choice.ts';
import { FollowUp, Priority, PullLink, TaskState } from './task.ts';
import { TaskKind } from './task-kinds.ts';

export const TASK_ACTIONS = [
  'reopen',
  'unblock',
  'pause',
  'unpause',
  'stop',
  'attach',
  'reply',
  'sync',
  'follow-ups',
  'accept',
  'reject',
  'priority',
  'cancel',
] as const;
export const TaskAction = z.enum(TASK_ACTIONS);
export type TaskAction = z.infer<typeof TaskAction>;

/** In the order of the digest. */
export const GROUPS = ['needs-you', 'ready', 'under-way', 'waiting', 'done'] as const;
export type Group = (typeof GROUPS)[number];

/** What tells one task's delivered commits from another's. */
export const DeliveryRow = Work.extend({
  size: DiffSize.optional(),
  checks: z.enum(CHECKS).optional(),
  /** People's reviews, or else the independent reviewer's verdict. */
  review: z.enum(['approved', 'changes-requested', 'passed', 'unverified']).optional(),
  /** The files that conflict with the branch that it aims at. */
  conflicts: z.array(z.string()).optional(),
  /** The refs of its unmerged parents. */
  buildsOn: z.array(z.string()).optional(),
  merged: z.boolean().optional(),
  /** For work that is ready: its place in this instance's merge order, from 1, and whether a trial merge has proven that order. */
  order: z.number().optional(),
  tried: z.boolean().optional(),
});
export type DeliveryRow = z.infer<typeof DeliveryRow>;

export const TaskRow = z.object({
  instance: z.string(),
  id: z.string(),
  ref: z.string(),
  title: z.string(),
  state: TaskState,
  kind: TaskKind,
  /** Absent where it is normal. */
  priority: Priority.optional(),
  ...ModelChoice.shape,
  /** Why it is where it is, in one line. */
  reason: z.string(),
  group: z.enum(GROUPS).optional(),
  /** The line of output that shows why it failed. */
  cause: z.string().optional(),
  delivery: DeliveryRow.optional(),
  since: z.string(),
  /** Its place in this instance's queue, from 1. */
  place: z.number().optional(),
  owner: z.string().optional(),
  url: z.string().optional(),
  pull: PullLink.optional(),
  /** The live run. */
  run: z.string().optional(),
  /** What the live run has used so far. */
  spend: Spend.optional(),
  actions: z.array(TaskAction),
});
export type TaskRow = z.infer<typeof TaskRow>;

export const Tally = z.object({
  total: z.number(),
  states: z.partialRecord(TaskState, z.number()),
  /** Reviewers at work count too. */
  running: z.number(),
  longestRef: z.number(),
});
export type Tally = z.infer<typeof Tally>;

export const TaskDetail = z.object({
  body: z.string(),
  timeline: z.array(z.object({ at: z.string(), text: z.string() })),
  blockers: z.array(z.string()),
  branch: z.string().optional(),
  /** Its folder on this machine, and its agent's conversation. */
  folder: z.string().optional(),
  conversation: z.string().optional(),
  /** The whole question, while it waits for an answer. */
  question: z.string().optional(),
  checks: z.string().optional(),
  /** The lines of output that show why it failed. */
  causeLines: z.array(z.string()).optional(),
  /** What the independent reviewer said last. */
  findings: z.string().optional(),
  /** Those that the report suggests, numbered from 1. */
  followUps: z.array(FollowUp.extend({ created: z.boolean() })),
  runs: z.number(),
  spend: Spend,
});
export type TaskDetail = z.infer<typeof TaskDetail>;

export const ShownTask = TaskDetail.extend(
  TaskRow.pick({
    instance: true,
    id: true,
    ref: true,
    title: true,
    state: true,
    reason: true,
    url: true,
    pull: true,
    priority: true,
    model: true,
    effort: true,
  }).shape,
);
export type ShownTask = z.infer<typeof ShownTask>;

/** What a forecast needs to know of an instance. */
export const Pace = z.object({
  /** What a task has taken lately, in all its runs. Absent with too little history. */
  perTask: z.object({ ms: z.number(), agentMs: z.number(), usd: z.number() }).optional(),
  /** The keys of its author's accounts, and whether each serves one run at a time. */
  accounts: z.array(z.string()),
  leased: z.boolean(),
  model: z.string().optional(),
  maxParallel: z.number(),
  maxRuns: z.number(),
  maxOpenReviews: z.number().optional(),
  dailyBudgetUsd: z.number().optional(),
  workHours: z.string().optional(),
  /** The time of day at which its operator comes back, where the settings tell. */
  morning: z.string().optional(),
});
export type Pace = z.infer<typeof Pace>;

export const InstanceRow = z.object({
  name: z.string(),
  /** `owner/name`, or the board's folder. */
  source: z.string(),
  worker: z.string(),
  workdir: z.string(),
  accounts: z.array(z.string()),
  health: z.enum(['starting', 'ok', 'paused', 'held', 'failing']),
  /** Why it is not ok. */
  reason: z.string().optional(),
  /** A bad edit of its settings, while the last good ones stay in force. */
  configError: z.string().optional(),
  warnings: z.array(z.string()),
  lastTickAt: z.string().optional(),
  nextTickAt: z.string().optional(),
  quota: z.object({ remaining: z.number(), limit: z.number(), resetsAt: z.string() }).optional(),
  spentTodayUsd: z.number(),
  /** The part of it that is an estimate. */
  estimatedTodayUsd: z.number().optional(),
  /** On a board, the tasks that are done and whose commits are not merged yet. */
  accepted: z.array(TaskRow).optional(),
  /** While it has tasks that run or wait to. */
  pace: Pace.optional(),
  /** Grows whenever its runs or backups change, so that a client knows to ask for them again. */
  revision: z.number(),
});
export type InstanceRow = z.infer<typeof InstanceRow>;

export const AccountRow = z.object({
  name: z.string(),
  state: z.enum(['free', 'busy', 'resting', 'parked', 'unreachable']),
  billing: z.enum(['login', 'api-key']),
  reason: z.string().optional(),
  holder: z.object({ instance: z.string(), task: z.string(), since: z.string() }).optional(),
  /** Instances, in the order of their turns. */
  waiting: z.array(z.string()),
  restUntil: z.string().optional(),
  windows: UsageWindows.optional(),
  perRun: Shares.optional(),
  /** The percentage of each window that is left for its owner. */
  reserve: z.number().optional(),
  modelRests: z.array(ModelRest).optional(),
  spentTodayUsd: z.number(),
  /** The part of it that is an estimate. */
  estimatedTodayUsd: z.number().optional(),
  dailyBudgetUsd: z.number().optional(),
});
export type AccountRow = z.infer<typeof AccountRow>;

export const RunRow = Spend.extend({
  instance: z.string(),
  id: z.string(),
  task: z.string(),
  ref: z.string(),
  title: z.string(),
  role: z.enum(['author', 'reviewer', 'maintenance']),
  agent: z.string().optional(),
  account: z.string().optional(),
  startedAt: z.string(),
  endedAt: z.string().optional(),
  /** `running`, the cause of its result (`delivered`, `failed`, …), or `withdrawn` if it recorded none. */
  outcome: z.string(),
  /** As `outcome`, but `tests failed` where that is why it did not deliver. */
  result: z.string().optional(),
  summary: z.string(),
});
export type RunRow = z.infer<typeof RunRow>;

export const BackupRow = z.object({
  instance: z.string(),
  id: z.string(),
  task: z.string().optional(),
  cause: z.string(),
  createdAt: z.string(),
  bytes: z.number(),
  files: z.array(z.string()),
});
export type BackupRow = z.infer<typeof BackupRow>;

export const LogLine = z.object({
  at: z.string(),
  instance: z.string(),
  /** The task's id. */
  task: z.string().optional(),
  run: z.string().optional(),
  /** `said`, `tool` and `output` are the agent's; the rest are ccloop's own. */
  kind: z.enum(['info', 'warn', 'error', 'said', 'tool', 'output']),
  /** One line, with secrets hidden. */
  text: z.string(),
});
export type LogLine = z.infer<typeof LogLine>;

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
