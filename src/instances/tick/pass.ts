import { restoreSpend } from '../../accounts/restore-spend.ts';
import { tellOperator } from '../../notifications/tell-operator.ts';
import { spentBudget } from '../../queue/limits.ts';
import { isPaused } from '../../queue/pause.ts';
import { planTasks, type TaskPlan } from '../../queue/plan-tasks.ts';
import { type Poller, polled } from '../../queue/poller.ts';
import type { Blocker } from '../../queue/preconditions.ts';
import type { Preparer } from '../../queue/prepare-ahead.ts';
import { type QueueResult, type Turn, workQueue } from '../../queue/queue.ts';
import { heldByPromptFile, type Starter } from '../../queue/start.ts';
import { probe } from '../../runs/account-probe.ts';
import { tidyAfterDeadTerminals } from '../../runs/attached.ts';
import { renewClaims } from '../../runs/claim-heartbeat.ts';
import { flushOutbox } from '../../runs/pending-writes.ts';
import type { RunManager } from '../../runs/run-manager.ts';
import { messageOf } from '../../text/errors.ts';
import { dayOf, SECOND } from '../../text/time.ts';
import type { Run } from '../../workflow/run.ts';
import type { Task } from '../../workflow/task.ts';
import type { InstanceContext } from '../context.ts';
import type { ContextLoader } from '../context-loader.ts';
import { clearClosedTasks, clearMergedTasks } from './closed-tasks.ts';
import { type Followed, followBranches } from './follow-branches.ts';
import type { WorkspaceFreer } from './free-workspaces.ts';
import { applyTransition } from './tracker-transitions.ts';

export interface Pass extends QueueResult, Omit<Followed, 'hasNewRun'> {
  entries: TaskPlan[];
  /** Whether it changed the tracker or found a run to start, so that another pass should follow at once. */
  wrote: boolean;
  /** Whether it left work that is not urgent to the next pass, which should follow soon. */
  hasMore: boolean;
}

export interface PlannedStep {
  ref: string;
  title: string;
  step: 'run' | 'record' | 'wait';
  reason: string;
}

export interface PassOptions {
  loader: ContextLoader;
  manager: RunManager;
  maxStarts: number;
  earlier: Map<string, Blocker>;
  unlisted: Set<string>;
  starter: Starter;
  poller: Poller;
  preparer: Preparer;
  freer: WorkspaceFreer;
}

/** How long a pass goes on with workspaces that no run needs yet, or needs any more. */
const SPARE_TIME = SECOND / 2;
/** A new task waits for no more than these. */
const TASKS_POLLED_A_PASS = 3;

/** One look at the tracker: finish pending writes, mind the live runs, then give every task its step. */
export async function pass(options: PassOptions): Promise<Pass> {
  const { loader, manager, maxStarts, unlisted, poller, preparer, freer } = options;
  // Only a supervisor sets no limit. Any other caller may not come back, so nothing is left for later or done ahead.
  const comesBack = maxStarts === Number.POSITIVE_INFINITY;
  const context = await loader.current();
  await manager.adopt(context);
  manager.driveAgain(context, (retry) => retry.retryAt <= Date.now());
  await tidyAfterDeadTerminals(context);
  const pending = await flushOutbox(context);
  const failures = [...pending.values()];

  // Taken before the list, so that a run which ends in between is not judged by a state from before its result.
  const { runs } = manager;
  const { tasks, entries, queue } = await manager.handOff.during(() =>
    startWhatIsNext(context, options, runs, pending),
  );

  // A claim takes several requests, and polling would come between them.
  const polls = !(comesBack && manager.isAnyIn('claiming'));
  const foundRun =
    polls && (await poller.poll(context, entries, queue.started, comesBack ? TASKS_POLLED_A_PASS : undefined));
  const asksGit = !(comesBack && manager.handOff.isUnderWay());
  const { hasNewRun, ...followed } = await followBranches(context, entries, queue.started, asksGit);
  let wrote = foundRun || hasNewRun;
  for (const entry of isPaused(context.stateDir) ? [] : entries) {
    wrote = (await applyTransition(context, entry).catch((error) => void failures.push(messageOf(error)))) || wrote;
  }
  const occupied = runs.map((run) => run.task.id);
  await clearClosedTasks(context, tasks, occupied, unlisted).catch((error) => context.log('warn', messageOf(error)));
  await clearMergedTasks(context, entries, unlisted).catch((error) => context.log('warn', messageOf(error)));
  // A server that is away shows in the account's row, and in whatever waits for the account.
  await restoreSpend(context).catch(() => {});
  await followUpOnLimits(context, manager, [...new Set(queue.blockers.values())]);

  const until = comesBack ? Date.now() + SPARE_TIME : Number.POSITIVE_INFINITY;
  const warn = (error: unknown) => void context.log('warn', messageOf(error));
  const left = [
    polls && poller.hasMore,
    comesBack && (await preparer.advance(loader, manager, { ...queue, entries }, until).catch(warn)),
    await freer.advance(context, entries, until).catch(warn),
  ];

  const failure = queue.failure ?? failures[0] ?? entries.find((entry) => entry.failure)?.failure;
  return { ...queue, ...followed, entries, wrote, hasMore: !failure && left.some(Boolean), failure };
}

async function startWhatIsNext(
  context: InstanceContext,
  { manager, starter, maxStarts, earlier }: PassOptions,
  runs: Run[],
  pending: Map<string, string>,
): Promise<{ tasks: Task[]; entries: TaskPlan[]; queue: QueueResult }> {
  const tasks = await context.tracker.list();
  await renewClaims(context, manager.activeRuns, tasks);
  const entries = await planTasks(context, tasks, runs, pending);
  starter.forgetFetch();
  const turn: Turn = {
    runs: () => manager.runs,
    maxStarts,
    earlier,
    start: (plan, ready) => starter.start(plan, ready),
  };
  return { tasks, entries, queue: await workQueue(context, entries, turn) };
}

/** What a pass would do, for `--dry-run`. */
export async function planOf(context: InstanceContext): Promise<PlannedStep[]> {
  const runs = context.runs.unfinished();
  const entries = await polled(context, await planTasks(context, await context.tracker.list(), runs));
  const turn = { runs: () => runs, maxStarts: 1, start: heldByPromptFile.bind(undefined, context) };
  const { blockers, failure } = await workQueue(context, entries, turn);
  if (failure) throw new Error(failure);
  return entries.map(({ task: { id, ref, title }, step: { type, reason } }) => {
    const blocker = blockers.get(id);
    if (blocker) return { ref, title, step: 'wait', reason: blocker.reason };
    return { ref, title, step: type === 'follow-ups' ? 'record' : type, reason };
  });
}

async function followUpOnLimits(context: InstanceContext, manager: RunManager, blockers: Blocker[]): Promise<void> {
  const spent = spentBudget(context);
  if (spent) await tellOperator(context, { key: `budget ${dayOf(Date.now())}`, event: 'budget', text: spent });

  const due = blockers.find((one) => one.probe?.accounts.length)?.probe;
  const [account] = due?.accounts ?? [];
  if (!due || !account) return;
  const probing = probe(context, due.agentConfig, account).catch((error) => context.log('warn', messageOf(error)));
  manager.track(probing.then(() => context.host.freed(context.name)));
}
