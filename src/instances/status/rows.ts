import { GROUP_OF_STATE, rowStatusOf } from '../../overview/row-status.ts';
import type { TaskRow } from '../../overview/rows.ts';
import type { TaskPlan } from '../../queue/plan-tasks.ts';
import { isAttached } from '../../runs/attached.ts';
import { unreadMessages } from '../../runs/inbox.ts';
import type { RetryState } from '../../runs/run-manager.ts';
import { clockTime } from '../../text/time.ts';
import { allowedActions } from '../../workflow/allowed-actions.ts';
import { shortAsking } from '../../workflow/questions.ts';
import { type Run, spendOf, stateDuring, wantsAccount } from '../../workflow/run.ts';
import { kindOf } from '../../workflow/task.ts';
import type { InstanceContext } from '../context.ts';
import type { Pass } from '../tick/pass.ts';

const DOING: Record<Run['phase'], string> = {
  claiming: 'claiming it',
  launching: 'preparing the workspace and the prompt',
  running: 'working',
  gathering: 'collecting the work',
  syncing: 'syncing the pull request',
  testing: 'running the tests',
  judging: 'collecting the work',
  publishing: 'publishing',
  recording: 'publishing',
  withdrawing: 'backing its work up',
  done: 'done',
};

/** The rows as a pass left them. */
export function rowsOf(
  context: InstanceContext,
  entries: TaskPlan[],
  { blockers, trialStatus }: Pass,
  now: number,
): TaskRow[] {
  const { name, tracker, rules, hide } = context;
  let queued = 0;
  return entries.map(({ task, step, situation }) => {
    const history = situation?.history;
    const status = situation
      ? rowStatusOf(situation, step, trialStatus, rules)
      : { group: GROUP_OF_STATE[task.state], reason: step.reason };
    const own = situation || step.type !== 'run' ? hide(status.reason) : status.reason;
    return {
      instance: name,
      id: task.id,
      ref: task.ref,
      title: task.title,
      state: task.state,
      kind: kindOf(task),
      priority: task.priority === 'normal' ? undefined : task.priority,
      model: task.model,
      effort: task.effort,
      ...status,
      reason: oneLine(
        blockers.get(task.id)?.reason ??
          (task.state === 'paused' && isAttached(context.stateDir, task.id) ? 'someone is attached to it' : own),
      ),
      since: history?.latest?.to === task.state ? history.latest.at : task.updatedAt,
      place: blockers.has(task.id) ? ++queued : undefined,
      owner: history?.owner,
      url: task.url,
      pull: history?.pull && { number: history.pull.number, url: history.pull.url },
      actions: allowedActions(
        { state: task.state, held: task.held, history, supportsAcceptReject: tracker.supportsAcceptReject },
        now,
      ),
    };
  });
}

export function rowOfRun(instance: string, { task, kind, from, startedAt }: Run): TaskRow {
  return { instance, ...task, kind, state: from, reason: '', since: startedAt, actions: [] };
}

/** A run knows better than the last pass where its task is. */
export function duringRun(
  row: TaskRow,
  context: InstanceContext,
  run: Run,
  retry: RetryState | undefined,
  now: number,
): TaskRow {
  const state = run.phase === 'claiming' ? run.from : stateDuring(run);
  const who = run.role === 'reviewer' ? 'being reviewed' : DOING.running;
  const doing =
    correcting(context, run, now) ?? (run.phase === 'running' ? `${who} on ${run.agent?.account}` : DOING[run.phase]);
  return {
    ...row,
    state,
    reason: retry ? oneLine(retry.reason) : `${doing}${run.attempt > 1 ? `, attempt ${run.attempt}` : ''}`,
    group: 'under-way',
    cause: undefined,
    since: run.startedAt,
    place: undefined,
    owner: context.rules.worker.name,
    pull: run.pull,
    run: run.id,
    spend: run.spendSoFar || run.ending || run.corrections ? spendOf(run) : undefined,
    actions: allowedActions({ state, run: run.role, supportsAcceptReject: context.tracker.supportsAcceptReject }, now),
  };
}

function correcting({ stateDir }: InstanceContext, run: Run, now: number): string | undefined {
  const { corrections, agent } = run;
  if (run.phase === 'running' && unreadMessages(stateDir, run).length > 0) return 'stopping the agent for a message';
  if (!corrections || !wantsAccount(run)) return undefined;
  if (!corrections.takenUpAt) return 'resuming the agent with a message';
  return `took up the message at ${clockTime(Date.parse(corrections.takenUpAt), now)}, and works on ${agent?.account}`;
}

/** Until the next pass, a finished run's task is where its result put it. */
export function afterRun(
  row: TaskRow,
  context: InstanceContext,
  { outcome, withdrawn, endedAt, pull }: Run,
  now: number,
): TaskRow {
  if (!outcome || !endedAt || withdrawn) return row;
  const { to: state, summary } = outcome;
  const actions = allowedActions({ state, supportsAcceptReject: context.tracker.supportsAcceptReject }, now);
  return {
    ...row,
    state,
    reason: oneLine(shortAsking(summary)),
    group: GROUP_OF_STATE[state],
    cause: context.localStates.read(row.id)?.causeLines?.[0],
    since: endedAt,
    place: undefined,
    owner: context.rules.worker.name,
    pull,
    actions,
  };
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ');
}
