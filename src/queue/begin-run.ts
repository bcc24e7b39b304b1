import { leaseFirstFree } from '../accounts/availability.ts';
import { accountKey } from '../config/agent-config.ts';
import type { InstanceContext } from '../instances/context.ts';
import { type RunBase, runBaseFor } from '../merging/run-base.ts';
import { CLAIM_GRACE } from '../runs/claim-heartbeat.ts';
import type { RunManager } from '../runs/run-manager.ts';
import { newRunId } from '../runs/run-store.ts';
import { setUp } from '../runs/setup-command.ts';
import { isoTime, SECOND } from '../text/time.ts';
import type { Run } from '../workflow/run.ts';
import type { RunStep, Situation } from '../workflow/step.ts';
import { kindOf } from '../workflow/task.ts';
import type { Blocker, Ready } from './preconditions.ts';

/** Finding out whether a task's parents fit together takes a fetch. */
const POLLS_BETWEEN_TRIES = 20;

export type Plan = Situation & { step: RunStep };

/** Readies the workspace, takes the account and hands the run to the run manager, which claims it. */
export async function setUpAndBegin(
  context: InstanceContext,
  manager: RunManager,
  plan: Plan,
  ready: Ready,
): Promise<Blocker | undefined> {
  const runBase = await runBaseFor(context, plan);
  if ('problem' in runBase) {
    const until = Date.now() + POLLS_BETWEEN_TRIES * context.pollIntervalMs();
    context.localStates.delayed(plan.task.id, plan.localState, { until: isoTime(until), reason: runBase.problem });
    return { reason: runBase.problem, scope: 'task', until };
  }
  const { base } = runBase;
  const prepared = plan.step.role !== 'reviewer';
  if (prepared && !(await setUp(context, manager, plan.task.id, { base, fromBase: plan.task.state === 'todo' }))) {
    const reason = `waits for SETUP_COMMAND in the folder of ${plan.task.ref}`;
    // By naming its accounts the instance keeps its place in their queues.
    return { reason, scope: 'setup', setUpOf: plan.task.id, accounts: accountKeys(ready) };
  }
  let started = false;
  try {
    const blocker = await begin(context, manager, plan, ready, runBase);
    started = !blocker;
    return blocker;
  } finally {
    if (prepared && !started) await context.workspace.close(plan.task.id);
  }
}

async function begin(
  context: InstanceContext,
  manager: RunManager,
  plan: Plan,
  { agent }: Ready,
  base: RunBase,
): Promise<Blocker | undefined> {
  const { task, history, localState } = plan;
  const lease = agent && (await leaseFirstFree(context, agent.agentConfig, agent.accounts, task.id));
  if (agent && !lease) {
    const accounts = accountKeys({ agent });
    return { reason: `waits for ${accounts.join(' or ')}`, accounts };
  }
  let taken = false;
  try {
    // No await lies between this question and the run manager's count, so two instances cannot both take the last place.
    const refusal = agent && context.host.refusal(context.name, task.priority);
    if (refusal) return { reason: refusal, scope: 'machine' };
    const run = newRun(
      context,
      plan,
      base,
      agent && lease && { kind: agent.agentConfig.agent.kind, account: lease.account },
    );
    context.localStates.runPlanned(task.id, { ...localState, run: run.id });
    context.runs.begin(run);
    manager.take(context, run, { subject: { task, history }, lease });
    taken = true;
    return undefined;
  } finally {
    if (!taken) await lease?.lock?.release();
  }
}

function accountKeys({ agent }: Ready): string[] {
  return agent?.accounts.map((account) => accountKey(agent.agentConfig.agent.kind, account)) ?? [];
}

function newRun(
  { settings, reviewer }: InstanceContext,
  plan: Plan,
  { base, root, stack, update }: RunBase,
  agent: Run['agent'],
): Run {
  const { task, history, localState, step } = plan;
  const { id, ref, title, url } = task;
  const { role, trigger, attempt } = step;
  const now = Date.now();
  const timeoutMs = settings.RUN_TIMEOUT_SECONDS * SECOND;
  const link = history.pull && { number: history.pull.number, url: history.pull.url };
  const staysOnIt = localState.stranded && history.pull?.branch === localState.branch;
  const isOver = history.pull?.lostBase || (history.pull?.state === 'merged' && !staysOnIt);
  const superseded = link && role === 'author' && isOver;
  return {
    id: newRunId(now),
    phase: 'claiming',
    task: { id, ref, title, url },
    kind: kindOf(task),
    role,
    trigger,
    from: task.state,
    life: history.generation,
    round: history.round,
    attempt,
    expiries: history.expiries,
    rejections: history.rejections,
    terms: {
      base,
      root,
      timeoutMs,
      stallMs: settings.STALL_TIMEOUT_SECONDS * SECOND,
      maxAttempts: settings.MAX_ATTEMPTS,
      retryDelayMs: settings.RETRY_DELAY_SECONDS * SECOND,
      testCommand: role === 'maintenance' ? settings.MAINTENANCE_TEST_COMMAND : settings.TEST_COMMAND,
      verify: reviewer !== undefined,
    },
    startedAt: isoTime(now),
    expiresAt: isoTime(now + timeoutMs + CLAIM_GRACE),
    agent: agent && role === 'author' ? { ...agent, model: task.model, effort: task.effort } : agent,
    resumes: role === 'author' && localState.conversation?.agent === agent?.kind ? localState.conversation : undefined,
    questionsLeft: Math.max(0, settings.MAX_QUESTIONS - (history.questions ?? 0)),
    reviewed: task.state === 'paused' && trigger !== 'task' ? localState.reviewed : undefined,
    pull: superseded ? undefined : link,
    earlierPulls: superseded ? [...history.earlierPulls, link] : history.earlierPulls,
    proposal: superseded && !history.pull?.lostBase ? undefined : localState.proposal,
    stack,
    update,
    remarks: [],
    evidence: { commits: [], skipped: [] },
  };
}
