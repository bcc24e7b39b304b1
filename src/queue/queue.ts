import type { InstanceContext } from '../instances/context.ts';
import { SetupFailure } from '../runs/setup-command.ts';
import { messageOf } from '../text/errors.ts';
import { failsRepeatedly, type Run, usesWorkspace } from '../workflow/run.ts';
import type { RunStep, Situation } from '../workflow/step.ts';
import { isMerged } from '../workflow/updates.ts';
import { isPaused, PAUSED } from './pause.ts';
import { examine, type TaskPlan } from './plan-tasks.ts';
import { type Blocker, checkPreconditions, type Ready } from './preconditions.ts';

const NEXT_PASS = 'waits for the next pass';

const MOST_FAILING = 2;

export interface Turn {
  runs(): Run[];
  maxStarts: number;
  /** What the pass before found. */
  earlier?: Map<string, Blocker>;
  start(plan: Situation & { step: RunStep }, ready: Ready): Promise<Blocker | undefined>;
}

export interface QueueResult {
  started: Set<string>;
  /** For each task that would run, why it does not. */
  blockers: Map<string, Blocker>;
  failure?: string;
}

/** Offers a start to each task that would run, in order. Entries learn their true step as their turn comes. */
export async function workQueue(context: InstanceContext, entries: TaskPlan[], turn: Turn): Promise<QueueResult> {
  const result: QueueResult = { started: new Set(), blockers: new Map() };
  // A run under way counts as the review that it will become.
  const openReviews = (): number =>
    entries.filter(
      ({ task: { id, state }, situation, occupied }) =>
        occupied ||
        result.started.has(id) ||
        state === 'verifying' ||
        (state === 'review' && !(situation && isMerged(situation))),
    ).length;
  let held: Blocker | undefined = isPaused(context.stateDir) ? { reason: PAUSED } : undefined;
  // What stops one task stops those behind it that need the same things, without another look.
  const shut = new Map<string, Blocker>();
  const setUps: Blocker[] = [];

  async function offer(entry: TaskPlan): Promise<Blocker | undefined> {
    const { step, ...situation } = await examine(context, entry.task);
    Object.assign(entry, { step, situation });
    if (step.type !== 'run') return undefined;
    const running = holdingSlots(turn.runs()).map(({ task }) => task.ref);
    const plan = { ...situation, step };
    const load = { running, openReviews: openReviews(), hasStarted: result.started.size > 0 };
    const ready = await checkPreconditions(context, plan, load);
    if ('reason' in ready) return ready;
    // Otherwise a later task with a quicker setup would take the place of one that is being set up.
    const room = Math.min(context.settings.MAX_PARALLEL - running.length, turn.maxStarts - result.started.size);
    if (setUps[0] && setUps.length >= room) return setUps[0];
    const blocker = await turn.start(plan, ready);
    if (!blocker) result.started.add(entry.task.id);
    if (blocker?.scope === 'setup') setUps.push(blocker);
    return blocker;
  }

  // With no start left nothing is examined, and an obstacle that lasts is still the better reason.
  function deferred(id: string): Blocker {
    const earlier = turn.earlier?.get(id);
    if (earlier?.scope === 'task') return earlier;
    const refusal = context.host.refusal(context.name);
    const lasts = !refusal && result.started.size === 0 && (earlier?.scope === 'held' || earlier?.until);
    return earlier && lasts ? earlier : { reason: refusal ?? NEXT_PASS };
  }

  for (const entry of entries) {
    if (entry.step.type !== 'run') continue;
    const needs = `${entry.step.role} ${entry.task.state === 'todo'} ${entry.step.byGit} ${entry.task.model}`;
    let blocker = held ?? (result.started.size >= turn.maxStarts ? deferred(entry.task.id) : shut.get(needs));
    try {
      blocker ??= await offer(entry);
    } catch (error) {
      result.failure ??= context.hide(messageOf(error));
      blocker = { reason: context.hide(messageOf(error)), needsPerson: true };
      if (error instanceof SetupFailure) held = blocker;
    }
    if (!blocker) continue;
    result.blockers.set(entry.task.id, blocker);
    if (blocker.scope !== 'task') shut.set(needs, blocker);
  }
  return result;
}

/** A run that cannot go on gives its place up. But if several cannot, the cause is not theirs, and no more should start. */
function holdingSlots(runs: Run[]): Run[] {
  const failing = runs.filter(failsRepeatedly);
  const working = runs.filter((run) => usesWorkspace(run) && !failsRepeatedly(run));
  return failing.length > MOST_FAILING ? [...working, ...failing] : working;
}
