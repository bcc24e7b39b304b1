import { uncreatedFollowUps } from './feedback.ts';
import type { History } from './history.ts';
import { isHeld } from './next-step.ts';
import type { Role } from './run.ts';
import { TASK_ACTIONS, type TaskAction, type TaskState } from './task.ts';

export interface TaskSituation {
  state: TaskState;
  held?: boolean;
  /** Absent for a queued task whose turn has not come. */
  history?: History;
  /** The role of its run, if one is under way here. */
  run?: Role;
  supportsAcceptReject: boolean;
}

export function allowedActions(situation: TaskSituation, now: number): TaskAction[] {
  return TASK_ACTIONS.filter((action) => objectionTo(action, situation, now) === undefined);
}

/** Why the operator may not do this to the task, in words that follow its name. */
export function objectionTo(action: TaskAction, situation: TaskSituation, now: number): string | undefined {
  return OBJECTIONS[action](situation, now);
}

const OBJECTIONS: Record<TaskAction, (situation: TaskSituation, now: number) => string | undefined> = {
  reopen({ state, history, run }, now) {
    const leased = state === 'running' && history?.lease && Date.parse(history.lease.expiresAt) > now;
    return unless(!run && !leased, 'has a live run; stop it first');
  },
  unblock: ({ state }) => unless(state === 'blocked', `is ${state}, not blocked`),
  pause({ state, held, history, run }) {
    if (run) return unless(run === 'author', 'is in a short run that cannot be resumed; stop it instead');
    if (state === 'running') return 'runs elsewhere; pause it there, or stop it';
    if (isQueued(state)) return unless(!held, 'is held already');
    if (state !== 'paused') return `is ${state}; only queued, running and paused work can be paused`;
    return unless(history && !isHeld(history), 'is paused already');
  },
  unpause({ state, held, history, run }) {
    if (run) return 'is running already';
    if (held && isQueued(state)) return undefined;
    if (!['paused', 'stuck', 'question'].includes(state)) return `is ${state}, not paused or stuck`;
    if (!history?.owner) return 'has no owner to resume it; reopen it instead';
    return unless(state !== 'stuck' || history.branch || history.backup, 'has no work to resume; reopen it instead');
  },
  stop: ({ state, run }) => unless(run || state === 'running', `is ${state}, not running`),
  attach({ state, history, run }) {
    if (run) return unless(run === 'author', 'is in a short run of ccloop’s own; attach when that has ended');
    if (state === 'running') return 'runs elsewhere; attach there';
    return unless(history?.owner && state !== 'todo' && state !== 'blocked', 'has not been worked on yet');
  },
  reply: () => undefined,
  sync: ({ history }) => unless(history?.pull?.state === 'open', 'has no open pull request'),
  'follow-ups': ({ history }) =>
    unless(history && uncreatedFollowUps(history).length > 0, 'suggests no further issues'),
  accept: objectionToVerdict,
  reject: objectionToVerdict,
  priority: () => undefined,
  cancel({ state, run }) {
    if (run) return 'has a live run; stop it first';
    return unless(isQueued(state) || state === 'stuck', `is ${state}; only a queued or stuck task can be cancelled`);
  },
};

export function isQueued(state: TaskState): boolean {
  return state === 'todo' || state === 'blocked';
}

function objectionToVerdict({ state, run, supportsAcceptReject }: TaskSituation): string | undefined {
  if (!supportsAcceptReject) return 'is accepted by merging its pull request';
  return unless(state === 'review' && !run, `is ${state}, not in review`);
}

function unless(allowed: unknown, objection: string): string | undefined {
  return allowed ? undefined : objection;
}
