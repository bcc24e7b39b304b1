import { messageOf } from '../text/errors.ts';
import { DAY, shortDuration } from '../text/time.ts';
import { USER } from '../workflow/reviewers.ts';
import { type Agent, agentWarnings, modelsOf, readAgents } from './agents.ts';
import { executorProblem, reviewerProblem } from './eligibility.ts';
import { hashTree } from './hash-tree.ts';
import { unreviewedFor } from './next.ts';
import { hasExpired } from './state.ts';
import { type BoardTask, readTasks } from './tasks.ts';

const LONG_UNREVIEWED_MS = DAY;

export interface Finding {
  task: string;
  problem: string;
}

export interface BoardAudit {
  tasks: number;
  events: number;
  counts: Record<string, number>;
  faults: Finding[];
  /** Worth a look, and no damage. */
  alerts: Finding[];
  leases: { task: string; holder: string; expiresAt: string; expired: boolean }[];
  /** They differ only if someone else wrote to the board meanwhile. */
  tree: { before: string; after: string };
}

/** Verifies every task. It takes no lock and writes nothing. */
export function auditBoard(root: string, now: number): BoardAudit {
  const before = hashTree(root);
  const readings = readTasks(root);
  const faults = readings.flatMap(({ id, faults }) => faults.map((problem) => ({ task: id, problem })));
  const alerts: BoardAudit['alerts'] = [];
  let agents: Agent[] | undefined;
  try {
    agents = readAgents(root);
    alerts.push(...agentWarnings(root).map((problem) => ({ task: 'agents.json', problem })));
  } catch (error) {
    faults.push({ task: 'agents.json', problem: messageOf(error) });
  }
  const audit = { tasks: readings.length, events: 0, faults };
  const counts: BoardAudit['counts'] = {};
  const leases: BoardAudit['leases'] = [];
  for (const { id, task, pending } of readings) {
    const status = task?.state.status ?? 'quarantined';
    counts[status] = (counts[status] ?? 0) + 1;
    if (pending) alerts.push({ task: id, problem: 'a commit is unfinished, and rolls forward on the next write' });
    if (!task) continue;
    audit.events += task.head.seq;
    alerts.push(...alertsOn(task, agents, now).map((problem) => ({ task: id, problem })));
    const { lease } = task.state;
    if (lease)
      leases.push({
        task: id,
        holder: lease.holder,
        expiresAt: lease.expiresAt,
        expired: Date.parse(lease.expiresAt) <= now,
      });
  }
  return { ...audit, counts, alerts, leases, tree: { before, after: hashTree(root) } };
}

function alertsOn(task: BoardTask, agents: Agent[] | undefined, now: number): string[] {
  const { state, contract } = task;
  const models = (agent: Agent) => [...modelsOf(agent), ...Object.keys(agent.model_levels ?? {})];
  const mayExecute = (agent: Agent) => models(agent).some((model) => !executorProblem(task, agent, model));
  if (hasExpired(state, now)) return [`the lease of ${state.lease?.holder} has expired: run \`ccloop board sweep\``];
  if (state.status === 'open' && contract.type !== 'tracking' && agents && !agents.some(mayExecute)) {
    return [task.roles.fault ?? 'no agent has its caps and its level'];
  }
  if (state.status !== 'awaiting_review') return [];
  const waited = unreviewedFor(task, now);
  const mayReview = (agent: Agent) =>
    agent.name !== USER &&
    [...models(agent), state.authorized?.model ?? []].flat().some((model) => !reviewerProblem(task, agent, model));
  return [
    ...(waited >= LONG_UNREVIEWED_MS ? [`it has been unreviewed for ${shortDuration(waited)}`] : []),
    ...(agents && !agents.some(mayReview) ? ['it has no eligible reviewer among the agents'] : []),
  ];
}
