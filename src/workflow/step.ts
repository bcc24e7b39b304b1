import type { BranchCheck } from './branch-check.ts';
import type { AgentIdentity, Change } from './change.ts';
import type { History } from './history.ts';
import type { LocalState, Trigger } from './local-state.ts';
import { byPriority } from './priority.ts';
import type { Role } from './run.ts';
import type { Parent } from './stack.ts';
import type { Task } from './task.ts';

export interface Situation {
  task: Task;
  history: History;
  blockers: string[];
  localState: LocalState;
  /** Known for work that is built on theirs. */
  parents?: Parent[];
  /** Known for commits in review, once git has been asked. */
  branchCheck?: BranchCheck;
}

/** The settings that decide a step. */
export interface Rules {
  worker: AgentIdentity;
  reviewer?: AgentIdentity;
  maxAttempts: number;
  maxFeedbackRuns: number;
  fixFailingChecks: boolean;
  fixConflicts: boolean;
}

/** A change before it is tied to an operation, a round and a state. */
export type Move = Omit<Change, 'op' | 'round' | 'from'>;

export type RunStep = {
  type: 'run';
  reason: string;
  role: Role;
  trigger: Trigger;
  attempt: number;
  /** An update that needs no agent. */
  byGit?: boolean;
};

/** What this worker should do about a task next. The console shows `reason`, and a dry run prints the step. */
export type Step =
  | RunStep
  | { type: 'wait'; reason: string; until?: number }
  | { type: 'record'; reason: string; move: Move }
  | { type: 'follow-ups'; reason: string; numbers: number[] };

export function wait(reason: string, until?: number): Step {
  return { type: 'wait', reason, until };
}

export function record(move: Move): Step {
  return { type: 'record', reason: move.summary, move };
}

/** By priority; then resumes and follow-ups before new work; then the oldest. */
export function inQueueOrder(a: Task, b: Task): number {
  return (
    byPriority(a.priority, b.priority) ||
    Number(a.state === 'todo') - Number(b.state === 'todo') ||
    Date.parse(a.createdAt) - Date.parse(b.createdAt) ||
    a.id.length - b.id.length ||
    (a.id < b.id ? -1 : 1)
  );
}
