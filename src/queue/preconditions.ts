import { availability } from '../accounts/availability.ts';
import { type AgentConfig, accountKey, withChoice } from '../config/agent-config.ts';
import type { InstanceContext } from '../instances/context.ts';
import { isMerging } from '../merging/merge.ts';
import { findProgram } from '../processes/find-program.ts';
import { scriptProblem } from '../processes/scripts.ts';
import { isFolderTaken } from '../runs/attached.ts';
import { isSettingUp } from '../runs/setup-command.ts';
import { clockTime } from '../text/time.ts';
import type { LocalState } from '../workflow/local-state.ts';
import type { RunStep } from '../workflow/step.ts';
import type { Task } from '../workflow/task.ts';
import { opensAt } from '../workflow/work-hours.ts';
import { limitReached, sandboxProblem, spentBudget } from './limits.ts';

/** Why a run cannot start just now. */
export interface Blocker {
  reason: string;
  /** `task`: others may go ahead of it. `held`: the instance needs a person. */
  scope?: 'task' | 'held' | 'machine' | 'setup' | 'slot';
  /** Waiting will not end it, so the operator is told. */
  needsPerson?: boolean;
  /** The accounts that it would use if they were free and well. */
  accounts?: string[];
  until?: number;
  /** The task whose SETUP_COMMAND it waits for. */
  setUpOf?: string;
  probe?: { agentConfig: AgentConfig; accounts: string[] };
}

export interface Ready {
  /** Absent where no agent runs: maintenance, an update by git, or a refused push tried again. */
  agent?: { agentConfig: AgentConfig; accounts: string[] };
}

export interface Load {
  /** The tasks whose runs are in the workspace. */
  running: string[];
  openReviews: number;
  /** Whether this pass has started a run, and so has just found the clone fit for one. */
  hasStarted: boolean;
}

export interface Candidate {
  task: Task;
  step: RunStep;
  localState?: LocalState;
}

/** Everything that must hold before a claim. It only looks, so a dry run asks it too. */
export async function checkPreconditions(
  context: InstanceContext,
  { task, step, localState }: Candidate,
  load: Load,
): Promise<Ready | Blocker> {
  const { settings, workspace, host } = context;
  if (step.trigger === 'update' && isMerging(context.stateDir))
    return { reason: 'waits for the merge that is under way', scope: 'task' };
  if (isFolderTaken(context.stateDir, task.id)) return { reason: 'someone is attached to it', scope: 'task' };
  const opens = task.state === 'todo' && step.role === 'author' && opensAt(settings.WORK_HOURS, Date.now());
  if (opens) return { reason: `waits until ${clockTime(opens, Date.now())}, when WORK_HOURS begin`, until: opens };
  if (load.running.length >= settings.MAX_PARALLEL)
    return {
      reason: `no free slot: ${load.running.join(', ')} ${load.running.length > 1 ? 'are' : 'is'} running`,
      scope: 'slot',
    };
  const hold =
    limitReached(context, task, step, load.openReviews) ??
    (await sandboxProblem(context)) ??
    (load.hasStarted ? undefined : await workspace.problem());
  // A spent budget ends by itself, and has a notification of its own.
  if (hold) return { ...held(hold), needsPerson: hold !== spentBudget(context) };
  const obstacle =
    step.role === 'reviewer' || isSettingUp(context, task.id) ? undefined : await workspace.obstacle(task.id);
  if (obstacle) return { reason: obstacle, scope: 'task', needsPerson: true };

  const agentConfig = step.role === 'reviewer' ? context.reviewer : withChoice(context.author, task);
  if (!agentConfig || step.role === 'maintenance' || step.byGit || (step.role === 'author' && localState?.unpushed))
    return {};
  requireProgram(context, agentConfig);
  // Or the work would be paid for, and then wait for its review.
  if (step.role === 'author' && context.reviewer) requireProgram(context, context.reviewer);

  const { kind } = agentConfig.agent;
  const { free, toProbe, reason, until, isMisconfigured } = await availability(
    context,
    agentConfig,
    Date.now(),
    task.priority,
  );
  const probe = { agentConfig, accounts: toProbe };
  const accounts = agentConfig.accounts.map((account) => accountKey(kind, account));
  if (free.length === 0) return { reason, until, probe, accounts, needsPerson: isMisconfigured };
  const refusal = host.refusal(context.name, task.priority);
  if (refusal) return { reason: refusal, scope: 'machine' };

  // A conversation can be resumed only under the login that holds it.
  const home = localState?.conversation?.account;
  return { agent: { agentConfig, accounts: free.toSorted((a, b) => Number(b === home) - Number(a === home)) } };
}

export function held(reason: string): Blocker {
  return { reason, scope: 'held', needsPerson: true };
}

function requireProgram(
  { env, settings }: InstanceContext,
  { command: [program = ''], commandSetting }: AgentConfig,
): void {
  const path = findProgram(program, env, settings.WORKDIR);
  const problem = path
    ? scriptProblem(path, env)
    : `The agent's command ${program} was not found. Install it, or set ${commandSetting} in .env to its path.`;
  if (problem) throw new Error(problem);
}
