import { leaseFirstFree } from '../../accounts/availability.ts';
import { accountKey } from '../../config/agent-config.ts';
import { promptFileProblem } from '../../config/prompt-file.ts';
import { baseBranchOf } from '../../merging/foundation.ts';
import { type RunBase, runBaseFor } from '../../merging/run-base.ts';
import type { RunManager } from '../../runs/run-manager.ts';
import { newRunId } from '../../runs/run-store.ts';
import { setUp } from '../../runs/setup-command.ts';
import { isoTime, SECOND } from '../../text/time.ts';
import type { Run } from '../../workflow/run.ts';
import type { RunStep, Situation } from '../../workflow/step.ts';
import { kindOf } from '../../workflow/task.ts';
import { delivers } from '../../workflow/task-kinds.ts';
import type { InstanceContext } from '../context.ts';
import type { ContextLoader } from '../context-loader.ts';
import { CLAIM_GRACE } from './claim-heartbeat.ts';
import { type Blocker, checkDelivery, held, type Ready } from './preconditions.ts';

/** Finding out whether a task's parents fit together takes a fetch. */
const POLLS_BETWEEN_TRIES = 20;
const ANSWERS_HOLD = 15 * SECOND;

type Plan = Situation & { step: RunStep };

/** Each word with the remote may take a second, so tasks that start together share its answers. */
export class Starter {
  readonly #loader: ContextLoader;
  readonly #manager: RunManager;
  #fetchedAt = 0;
  /** These two are made anew when the login changes. */
  #mayDeliver?: Pick<InstanceContext, 'tracker' | 'workspace'> & { at: number };

  constructor(loader: ContextLoader, manager: RunManager) {
    this.#loader = loader;
    this.#manager = manager;
  }

  /** The tasks were listed again. Whatever was pushed before one was queued must be in its base. */
  forgetFetch(): void {
    this.#fetchedAt = 0;
  }

  /** The slow parts come before the account, so that a remote that hangs keeps nobody else from it. */
  async start(plan: Plan, ready: Ready): Promise<Blocker | undefined> {
    const context = await this.#fetchFor(plan);
    // After the fetch, which may have brought the file.
    const hold = (await heldByPromptFile(context, plan, ready)) ?? (await this.#checkDelivery(context, plan));
    return hold ?? setUpAndBegin(context, this.#manager, plan, ready);
  }

  async #fetchFor(plan: Plan): Promise<InstanceContext> {
    const context = await this.#loader.current();
    // What the tracker says of other branches may be newer than the last fetch.
    if (isRecent(this.#fetchedAt) && (await startsAfresh(context, plan))) return context;
    const fetched = await afterFetch(this.#loader, plan.history.pull?.base);
    this.#fetchedAt = Date.now();
    return fetched;
  }

  async #checkDelivery(context: InstanceContext, { task, step }: Plan): Promise<Blocker | undefined> {
    const [{ tracker, workspace }, last] = [context, this.#mayDeliver];
    if (step.role === 'reviewer' || delivers(kindOf(task), 'report')) return undefined;
    if (last?.tracker === tracker && last.workspace === workspace && isRecent(last.at)) return undefined;
    const blocker = await checkDelivery(context, task, await baseBranchOf(context));
    this.#mayDeliver = blocker ? undefined : { tracker, workspace, at: Date.now() };
    return blocker;
  }
}

function isRecent(time: number): boolean {
  return Date.now() - time < ANSWERS_HOLD;
}

async function startsAfresh({ tracker }: InstanceContext, { task, history }: Plan): Promise<boolean> {
  const isNew = task.state === 'todo' && !history.branch && !history.pull && !history.stack;
  return isNew && (await tracker.parents(task)).length === 0;
}

/** Readies the workspace, takes the account and hands the run to the run manager, which claims it. */
async function setUpAndBegin(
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

export async function afterFetch(loader: ContextLoader, branch?: string): Promise<InstanceContext> {
  const before = await loader.current();
  await before.workspace.fetch(branch);
  // The fetch may have brought a new policy.
  loader.invalidate();
  const context = await loader.current();
  if (context.settings.BASE_BRANCH !== before.settings.BASE_BRANCH) await context.workspace.fetch();
  return context;
}

export async function heldByPromptFile(
  context: InstanceContext,
  plan: Plan,
  ready: Ready,
): Promise<Blocker | undefined> {
  const reason = ready.agent && plan.step.role === 'author' ? await promptFileProblem(context) : undefined;
  return reason ? held(reason) : undefined;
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
