import * as z from 'zod';
import type { ModelChoice } from './model-choice.ts';
import { DEFAULT_KIND, TaskKind } from './task-kinds.ts';

/** In the order of the console: what needs a person comes first. */
export const STATES = ['question', 'stuck', 'review', 'running', 'verifying', 'paused', 'blocked', 'todo'] as const;
export const TaskState = z.enum(STATES);
export type TaskState = z.infer<typeof TaskState>;

/** GitHub's limit, for issues and pull requests. */
export const LONGEST_TITLE = 256;

export const PRIORITIES = ['urgent', 'high', 'normal', 'low'] as const;
export const Priority = z.enum(PRIORITIES);
export type Priority = z.infer<typeof Priority>;

export const LEVELS = ['L1', 'L2', 'L3', 'L4'] as const;
export const Level = z.enum(LEVELS);
export type Level = z.infer<typeof Level>;

/** An unfinished piece of work, as any tracker lists it. */
export interface Task extends ModelChoice {
  /** Safe as a file name and in a branch name: `212`, `T01`. */
  id: string;
  /** As people write it: `#212`, `T01`. */
  ref: string;
  url?: string;
  title: string;
  /** With LF line ends. On a board it includes the contract. */
  body: string;
  state: TaskState;
  /** Every kind that the task names. None means code; two make it stuck. */
  kinds: TaskKind[];
  priority: Priority;
  /** The operator keeps it from starting while it is queued. */
  held?: boolean;
  level: Level;
  createdAt: string;
  updatedAt: string;
  /** Why the tracker's own rules keep this worker or its reviewer from it, such as a capability that it lacks. */
  barred?: string;
}

export function kindOf(task: Task): TaskKind {
  return task.kinds[0] ?? DEFAULT_KIND;
}

export function reaches(level: Level, needed: Level): boolean {
  return LEVELS.indexOf(level) >= LEVELS.indexOf(needed);
}

export const FollowUp = z.object({ title: z.string(), kind: TaskKind, body: z.string() });
export type FollowUp = z.infer<typeof FollowUp>;

export const PullLink = z.object({ number: z.number(), url: z.string() });
export type PullLink = z.infer<typeof PullLink>;

export interface PullRequest extends PullLink {
  state: 'open' | 'merged' | 'closed';
  branch: string;
  base: string;
  commit: string;
  fromFork: boolean;
  mergeCommit?: string;
}

export const MERGE_METHODS = ['merge', 'squash', 'rebase'] as const;
export type MergeMethod = (typeof MERGE_METHODS)[number];

/** What the operator can do to a task. */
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
