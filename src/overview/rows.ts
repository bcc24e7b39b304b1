// What the operator sees: the rows behind `--json`, the socket and the console.

import * as z from 'zod';
import { ModelRest, Shares, Spend, UsageWindows } from '../workflow/agent-result.ts';
import { DiffSize } from '../workflow/branch-check.ts';
import { Work } from '../workflow/change.ts';
import { CHECKS } from '../workflow/history.ts';
import { ModelChoice } from '../workflow/model-choice.ts';
import { FollowUp, Priority, PullLink, TaskAction, TaskState } from '../workflow/task.ts';
import { TaskKind } from '../workflow/task-kinds.ts';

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
