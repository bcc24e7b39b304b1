import { join } from 'node:path';
import type { InstanceContext } from '../instances/context.ts';
import { stopRunner } from '../runner/runner.ts';
import { listFolder } from '../storage/files.ts';
import { messageOf } from '../text/errors.ts';
import { doubling, MINUTE, SECOND } from '../text/time.ts';
import { isSameTracker, trackerOf } from '../trackers/registry.ts';
import { type Phase, type Run, wantsAccount } from '../workflow/run.ts';
import { ActiveRun, type Start } from './active-run.ts';
import { drive } from './drive.ts';
import { HandOff } from './hand-off.ts';
import { runDir } from './run-store.ts';
import { upgradeState } from './upgrade-state.ts';

const LONGEST_RETRY = 15 * MINUTE;

/** Why a run stands still, and when it is driven again. */
export interface RetryState {
  reason: string;
  failed: boolean;
  accounts: string[];
  retryAt: number;
}

interface ManagedRun {
  active: ActiveRun;
  retry?: RetryState;
  failures: number;
}

/** The unfinished runs of an instance, each driven in the background so that no tick awaits one. */
export class RunManager {
  readonly handOff = new HandOff((...phases) => this.isAnyIn(...phases));
  readonly #managedRuns = new Map<string, ManagedRun>();
  readonly #active = new Set<Promise<void>>();
  readonly #watched = new Map<string, Promise<void>>();
  readonly #onRest: (run: Run) => void;
  readonly #closing = new AbortController();
  #isUpgraded = false;

  /** `onRest` hears of each run that has ended or stopped for a retry. */
  constructor(onRest: (run: Run) => void) {
    this.#onRest = onRest;
  }

  get activeRuns(): ActiveRun[] {
    return [...this.#managedRuns.values()].map(({ active }) => active);
  }

  get retries(): RetryState[] {
    return [...this.#managedRuns.values()].flatMap(({ retry }) => retry ?? []);
  }

  get liveAgents(): number {
    return [...this.#managedRuns.values()].filter(({ active, retry }) => !retry && wantsAccount(active.run)).length;
  }

  get runs(): Run[] {
    return this.activeRuns.map(({ run }) => run);
  }

  get busy(): boolean {
    return this.#active.size > 0;
  }

  of(task: string): ActiveRun | undefined {
    return this.#managedRuns.get(task)?.active;
  }

  /** Whether a run is at work in one of these phases. */
  isAnyIn(...phases: Phase[]): boolean {
    return [...this.#managedRuns.values()].some(({ active, retry }) => !retry && phases.includes(active.run.phase));
  }

  retryStateOf(active: ActiveRun): RetryState | undefined {
    return this.#managedRuns.get(active.run.task.id)?.retry;
  }

  take(context: InstanceContext, run: Run, start?: Start): void {
    const managed = { active: new ActiveRun(context, run, this.#closing.signal, start), failures: 0 };
    this.#managedRuns.set(run.task.id, managed);
    this.#work(managed);
  }

  /** Takes over what an earlier process left unfinished: all of it, or only one run. */
  async adopt(context: InstanceContext, only?: string): Promise<void> {
    this.#isUpgraded ||= await upgradeState(context);
    for (const id of context.runs.openIds()) {
      if ((only && id !== only) || this.activeRuns.some((active) => active.run.id === id)) continue;
      const run = context.runs.read(id);
      if (run && run.phase !== 'done') {
        context.log('info', `adopted while ${run.phase}`, { task: run.task.id, run: id });
        this.take(context, run);
      } else {
        // Without its record, nothing that an agent still does could ever be published.
        const dir = runDir(context.stateDir, id);
        for (const name of listFolder(dir)) if (name.startsWith('agent')) await stopRunner(join(dir, name));
        context.runs.close(id);
      }
    }
  }

  /** Drives again the stopped for a retry runs that are due. They get the present settings, since a new token may be the cure. */
  driveAgain(context: InstanceContext, due: (retry: RetryState, active: ActiveRun) => boolean): void {
    for (const managed of this.#managedRuns.values()) {
      if (!managed.retry || !due(managed.retry, managed.active)) continue;
      const { active } = managed;
      const isSameSource = isSameTracker(trackerOf(active.context.settings), trackerOf(context.settings));
      const { tracker, workspace, sandbox, hide, log } = context;
      if (isSameSource) active.context = { ...active.context, tracker, workspace, sandbox, hide, log };
      this.#work(managed);
    }
  }

  /** Makes every stopped for a retry run due, since what changed may be the cure. */
  retryNow(): void {
    for (const retry of this.retries) retry.retryAt = Math.min(retry.retryAt, Date.now());
  }

  /** Work that is no run, such as a probe, and that `settled` should still wait for. */
  track(work: Promise<void>): void {
    const tracked = work.finally(() => this.#active.delete(tracked));
    this.#active.add(tracked);
  }

  /** Waits for the runner in `dir`, once however often it is asked. A watch that fails is begun again. */
  watch(dir: string, watching: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
    const forget = (): void => void this.#watched.delete(dir);
    const watch = this.#watched.get(dir) ?? watching(this.#closing.signal).then(forget, forget);
    this.#watched.set(dir, watch);
    return watch;
  }

  isWatching(dir: string): boolean {
    return this.#watched.has(dir);
  }

  async settled(): Promise<void> {
    while (this.busy) await Promise.all(this.#active);
  }

  /** Takes no further step. Agents run on, for the next process to adopt. */
  close(): void {
    this.#closing.abort();
  }

  #work(managed: ManagedRun): void {
    const previous = managed.retry?.reason;
    managed.retry = undefined;
    this.track(this.#drive(managed, previous));
  }

  async #drive(managed: ManagedRun, previous: string | undefined): Promise<void> {
    const { active } = managed;
    const { host, name } = active.context;
    try {
      const waiting = await drive(active, this.handOff);
      if (waiting) {
        managed.retry = { reason: waiting.waits, failed: false, accounts: waiting.accounts, retryAt: 0 };
      } else {
        this.#managedRuns.delete(active.run.task.id);
      }
    } catch (error) {
      if (active.signal.aborted) return active.releaseLease().catch(() => {});
      const reason = active.context.hide(`${active.run.phase} failed: ${messageOf(error)}`);
      const retryAt = Date.now() + doubling(SECOND, ++managed.failures, LONGEST_RETRY);
      managed.retry = { reason, failed: true, accounts: [], retryAt };
      if (reason !== previous) active.log('error', reason);
      active.countFailure();
      await active.releaseLease().catch(() => {});
    }
    active.subject = undefined;
    this.#onRest(active.run);
    host.changed(name);
    if (managed.retry && !managed.retry.failed && previous !== undefined) return;
    host.freed(name);
    host.wake(name);
  }
}
