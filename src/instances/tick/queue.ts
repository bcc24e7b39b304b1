import { SetupFailure } from '../../runs/setup-command.ts';
import { messageOf } from '../../text/errors.ts';
import { isWedged, type Run, usesWorkspace } from '../../workflow/run.ts';
import type { RunStep, Situation } from '../../workflow/step.ts';
import type { Site } from '../context.ts';
import { isPaused, PAUSED } from './limits.ts';
import { examine, type Surveyed } from './plan-tasks.ts';
import { type Closed, checkGate, type Open } from './preconditions.ts';

const NEXT_PASS = 'waits for the next pass';

const MOST_WEDGED = 2;

export interface Turn {
  runs(): Run[];
  maxStarts: number;
  /** What the pass before found. */
  earlier?: Map<string, Closed>;
  start(plan: Situation & { step: RunStep }, gate: Open): Promise<Closed | undefined>;
}

export interface QueueResult {
  started: Set<string>;
  /** For each task that would run, why it does not. */
  closed: Map<string, Closed>;
  failure?: string;
}

/** Offers a start to each task that would run, in order. Entries learn their true step as their turn comes. */
export async function workQueue(site: Site, entries: Surveyed[], turn: Turn): Promise<QueueResult> {
  const result: QueueResult = { started: new Set(), closed: new Map() };
  // A run under way counts as the review that it will become.
  const openReviews = (): number =>
    entries.filter(
      ({ task: { id, state }, occupied }) =>
        occupied || result.started.has(id) || state === 'review' || state === 'verifying',
    ).length;
  let held: Closed | undefined = isPaused(site.stateDir) ? { reason: PAUSED } : undefined;
  // What stops one task stops those behind it that need the same things, without another look.
  const shut = new Map<string, Closed>();

  async function offer(entry: Surveyed): Promise<Closed | undefined> {
    const { step, ...situation } = await examine(site, entry.task);
    Object.assign(entry, { step, history: situation.history });
    if (step.type !== 'run') return undefined;
    const running = holdingPlaces(turn.runs()).map(({ task }) => task.ref);
    const plan = { ...situation, step };
    const gate = await checkGate(site, plan, { running, openReviews: openReviews() });
    const closed = 'reason' in gate ? gate : await turn.start(plan, gate);
    if (!closed) result.started.add(entry.task.id);
    return closed;
  }

  // With no start left nothing is examined, and an obstacle of the task's own is still the better reason.
  function deferred(id: string): Closed {
    const earlier = turn.earlier?.get(id);
    return earlier?.scope === 'task' ? earlier : { reason: site.host.refusal(site.name) ?? NEXT_PASS };
  }

  for (const entry of entries) {
    if (entry.step.type !== 'run') continue;
    const needs = `${entry.step.role} ${entry.task.state === 'todo'}`;
    let closed = held ?? (result.started.size >= turn.maxStarts ? deferred(entry.task.id) : shut.get(needs));
    try {
      closed ??= await offer(entry);
    } catch (error) {
      result.failure ??= site.hide(messageOf(error));
      closed = { reason: site.hide(messageOf(error)) };
      if (error instanceof SetupFailure) held = closed;
    }
    if (!closed) continue;
    result.closed.set(entry.task.id, closed);
    if (closed.scope !== 'task') shut.set(needs, closed);
  }
  return result;
}

/** A run that cannot go on gives its place up. But if several cannot, the cause is not theirs, and no more should start. */
function holdingPlaces(runs: Run[]): Run[] {
  const wedged = runs.filter(isWedged);
  const working = runs.filter((run) => usesWorkspace(run) && !isWedged(run));
  return wedged.length > MOST_WEDGED ? [...working, ...wedged] : working;
}
