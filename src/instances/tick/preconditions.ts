import { vacancies } from '../../accounts/availability.ts';
import { accountKey, type Performer } from '../../config/agent-config.ts';
import { findProgram } from '../../processes/find-program.ts';
import { isSettingUp } from '../../runs/setup-command.ts';
import type { Memory } from '../../workflow/local-state.ts';
import type { RunStep } from '../../workflow/step.ts';
import type { Task } from '../../workflow/task.ts';
import type { Site } from '../context.ts';
import { holdOn, sandboxHold } from './limits.ts';

/** Why a run cannot start just now. */
export interface Closed {
  reason: string;
  /** `task`: others may go ahead of it. `held`: the instance needs a person. */
  scope?: 'task' | 'held' | 'machine' | 'setup';
  /** The accounts that it would use if they were free and well. */
  accounts?: string[];
  until?: number;
  probe?: { performer: Performer; accounts: string[] };
}

export interface Open {
  /** Absent where no agent runs: maintenance, or a refused push tried again. */
  agent?: { performer: Performer; accounts: string[] };
}

export interface Load {
  /** The tasks whose runs are in the workspace. */
  running: string[];
  openReviews: number;
}

export interface Candidate {
  task: Task;
  step: RunStep;
  memory?: Memory;
}

/** Everything that must hold before a claim. It only looks, so a dry run asks it too. */
export async function checkGate(site: Site, { task, step, memory }: Candidate, load: Load): Promise<Open | Closed> {
  const { settings, workspace, host } = site;
  if (load.running.length >= settings.MAX_PARALLEL)
    return { reason: `no free slot: ${load.running.join(', ')} ${load.running.length > 1 ? 'are' : 'is'} running` };
  const hold = holdOn(site, task, step, load.openReviews) ?? (await sandboxHold(site));
  if (hold) return { reason: hold, scope: 'held' };

  const problem = await workspace.problem();
  if (problem) return { reason: problem, scope: 'held' };
  const obstacle =
    step.role === 'reviewer' || isSettingUp(site, task.id) ? undefined : await workspace.obstacle(task.id);
  if (obstacle) return { reason: obstacle, scope: 'task' };

  const performer = step.role === 'reviewer' ? site.reviewer : site.author;
  if (!performer || step.role === 'maintenance' || (step.role === 'author' && memory?.unpushed)) return {};
  requireProgram(site, performer);

  const { kind } = performer.agent;
  const { free, toProbe, reason, until } = await vacancies(site, kind, performer.accounts, Date.now());
  const probe = { performer, accounts: toProbe };
  if (free.length === 0)
    return { reason, until, probe, accounts: performer.accounts.map((account) => accountKey(kind, account)) };
  const refusal = host.refusal(site.name);
  if (refusal) return { reason: refusal, scope: 'machine' };

  // A conversation can be resumed only under the login that holds it.
  const home = memory?.conversation?.account;
  return { agent: { performer, accounts: free.toSorted((a, b) => Number(b === home) - Number(a === home)) } };
}

function requireProgram({ env, settings }: Site, { command: [program = ''], commandSetting }: Performer): void {
  if (findProgram(program, env, settings.WORKDIR)) return;
  throw new Error(
    `The agent's command ${program} was not found. Install it, or set ${commandSetting} in .env to its path.`,
  );
}
