import { takeSeat } from '../../accounts/availability.ts';
import { accountKey } from '../../config/agent-config.ts';
import type { Crew } from '../../runs/run-manager.ts';
import { newRunId } from '../../runs/run-store.ts';
import { setUp } from '../../runs/setup-command.ts';
import { isoTime, SECOND } from '../../text/time.ts';
import type { Run } from '../../workflow/run.ts';
import type { RunStep, Situation } from '../../workflow/step.ts';
import { kindOf } from '../../workflow/task.ts';
import type { Site } from '../context.ts';
import type { Configuration } from '../context-loader.ts';
import { CLAIM_GRACE } from './claim-heartbeat.ts';
import type { Closed, Open } from './preconditions.ts';

type Plan = Situation & { step: RunStep };

/**
 * Readies the workspace, takes the account and hands the run to the crew, which claims it. The slow parts come before
 * the account, so that a remote that hangs keeps nobody else from it.
 */
export async function start(
  configuration: Configuration,
  crew: Crew,
  plan: Plan,
  gate: Open,
): Promise<Closed | undefined> {
  await (await configuration.current()).workspace.fetch();
  // The fetch may have brought a new policy.
  configuration.invalidate();
  const site = await configuration.current();
  const base = site.settings.BASE_BRANCH ?? (await site.workspace.defaultBranch());
  const prepared = plan.step.role !== 'reviewer';
  if (prepared && !(await setUp(site, crew, plan.task.id, base))) {
    return { reason: `waits for SETUP_COMMAND in the folder of ${plan.task.ref}`, scope: 'setup' };
  }
  let started = false;
  try {
    const closed = await begin(site, crew, plan, gate, base);
    started = !closed;
    return closed;
  } finally {
    if (prepared && !started) await site.workspace.close(plan.task.id);
  }
}

async function begin(site: Site, crew: Crew, plan: Plan, { agent }: Open, base: string): Promise<Closed | undefined> {
  const { task, history, memory } = plan;
  const kind = agent?.performer.agent.kind;
  const seat = agent && kind && (await takeSeat(site, kind, agent.accounts, task.id));
  if (agent && kind && !seat) {
    const accounts = agent.accounts.map((account) => accountKey(kind, account));
    return { reason: `waits for ${accounts.join(' or ')}`, accounts };
  }
  let taken = false;
  try {
    // No await lies between this question and the crew's count, so two instances cannot both take the last place.
    const refusal = agent && site.host.refusal(site.name);
    if (refusal) return { reason: refusal, scope: 'machine' };
    const run = newRun(site, plan, base, kind && seat && { kind, account: seat.account });
    site.memories.write(task.id, memory);
    site.runs.begin(run);
    crew.take(site, run, { subject: { task, history }, seat });
    taken = true;
    return undefined;
  } finally {
    if (!taken) await seat?.lease?.release();
  }
}

function newRun({ settings, reviewer }: Site, plan: Plan, base: string, agent: Run['agent']): Run {
  const { task, history, memory, step } = plan;
  const { id, ref, title, url } = task;
  const { role, trigger, attempt } = step;
  const now = Date.now();
  const timeoutMs = settings.RUN_TIMEOUT_SECONDS * SECOND;
  const link = history.pull && { number: history.pull.number, url: history.pull.url };
  const staysOnIt = memory.stranded && history.pull?.branch === memory.branch;
  const superseded = link && role === 'author' && history.pull?.state === 'merged' && !staysOnIt;
  return {
    id: newRunId(now),
    phase: 'claiming',
    task: { id, ref, title, url },
    kind: kindOf(task),
    role,
    trigger,
    from: task.state,
    life: history.life,
    round: history.round,
    attempt,
    expiries: history.expiries,
    rejections: history.rejections,
    terms: {
      base,
      timeoutMs,
      stallMs: settings.STALL_TIMEOUT_SECONDS * SECOND,
      maxAttempts: settings.MAX_ATTEMPTS,
      retryDelayMs: settings.RETRY_DELAY_SECONDS * SECOND,
      testCommand: role === 'maintenance' ? settings.MAINTENANCE_TEST_COMMAND : settings.TEST_COMMAND,
      verify: reviewer !== undefined,
    },
    startedAt: isoTime(now),
    expiresAt: isoTime(now + timeoutMs + CLAIM_GRACE),
    agent,
    resumes: role === 'author' && memory.conversation?.agent === agent?.kind ? memory.conversation : undefined,
    reviewed: task.state === 'paused' && trigger !== 'task' ? memory.reviewed : undefined,
    pull: superseded ? undefined : link,
    earlierPulls: superseded ? [...history.earlierPulls, link] : history.earlierPulls,
    remarks: [],
    evidence: { commits: [], skipped: [] },
  };
}
