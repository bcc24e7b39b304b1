import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode, messageOf } from '../text/errors.ts';
import { DAY, shortDuration } from '../text/time.ts';
import { USER } from '../workflow/reviewers.ts';
import { type Agent, modelsOf, readAgents } from './agents.ts';
import { executorProblem, reviewerProblem } from './preconditions.ts';
import { hasExpired } from './state.ts';
import { type BoardTask, readTasks } from './tasks.ts';

const LONG_UNREVIEWED_MS = DAY;
const LARGEST_HASHED = 16 * 2 ** 20;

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
  let agents: Agent[] | undefined;
  try {
    agents = readAgents(root);
  } catch (error) {
    faults.push({ task: 'agents.json', problem: messageOf(error) });
  }
  const audit = { tasks: readings.length, events: 0, faults };
  const counts: BoardAudit['counts'] = {};
  const alerts: BoardAudit['alerts'] = [];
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
  const { state, trail } = task;
  if (hasExpired(state, now)) return [`the lease of ${state.lease?.holder} has expired: run \`ccloop board sweep\``];
  if (state.status === 'open' && agents?.every((agent) => executorProblem(task, agent))) {
    return ['no agent has its caps and its level'];
  }
  if (state.status !== 'awaiting_review') return [];
  const waited = now - Date.parse(trail.findLast(({ action }) => action === 'submit')?.at ?? task.updatedAt);
  const mayReview = (agent: Agent) =>
    agent.name !== USER && modelsOf(agent).some((model) => !reviewerProblem(task, agent, model));
  return [
    ...(waited >= LONG_UNREVIEWED_MS ? [`it has been unreviewed for ${shortDuration(waited)}`] : []),
    ...(agents && !agents.some(mayReview) ? ['it has no eligible reviewer among the agents'] : []),
  ];
}

/** Every name and every byte, except that a very large output counts by its size and time. Links are not followed. */
function hashTree(dir: string): string {
  const hash = createHash('sha256');
  for (const entry of readdirSync(dir, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(dir, entry.name);
    hash.update(`${entry.name}\0`);
    try {
      if (entry.isDirectory()) hash.update(hashTree(path));
      if (!entry.isFile()) continue;
      const { size, mtimeMs } = statSync(path);
      hash.update(`${size} ${mtimeMs}\0`).update(size > LARGEST_HASHED ? '' : readFileSync(path));
    } catch (error) {
      if (!hasCode(error, 'ENOENT', 'EACCES')) throw error;
    }
  }
  return hash.digest('hex');
}
