import { join } from 'node:path';
import type { Site } from '../instances/context.ts';
import { stopRunner } from '../runner/runner.ts';
import { messageOf } from '../text/errors.ts';
import { doubling, MINUTE, SECOND } from '../text/time.ts';
import { type Run, wantsAccount } from '../workflow/run.ts';
import { Job, type Start } from './active-run.ts';
import { drive } from './drive.ts';
import { runDir } from './run-store.ts';
import { upgradeState } from './upgrade-state.ts';

const LONGEST_RETRY = 15 * MINUTE;

/** Why a run stands still, and when it is driven again. */
export interface Halt {
  reason: string;
  failed: boolean;
  accounts: string[];
  retryAt: number;
}

interface Shift {
  job: Job;
  halt?: Halt;
  failures: number;
}

/** The unfinished runs of an instance, each driven in the background so that no tick awaits one. */
export class Crew {
  readonly #shifts = new Map<string, Shift>();
  readonly #active = new Set<Promise<void>>();
  readonly #watched = new Map<string, Promise<void>>();
  readonly #onRest: (run: Run) => void;
  readonly #closing = new AbortController();

  /** `onRest` hears of each run that has ended or halted. */
  constructor(onRest: (run: Run) => void) {
    this.#onRest = onRest;
  }

  get jobs(): Job[] {
    return [...this.#shifts.values()].map(({ job }) => job);
  }

  get halts(): Halt[] {
    return [...this.#shifts.values()].flatMap(({ halt }) => halt ?? []);
  }

  get liveAgents(): number {
    return [...this.#shifts.values()].filter(({ job, halt }) => !halt && wantsAccount(job.run)).length;
  }

  get runs(): Run[] {
    return this.jobs.map(({ run }) => run);
  }

  get busy(): boolean {
    return this.#active.size > 0;
  }

  of(task: string): Job | undefined {
    return this.#shifts.get(task)?.job;
  }

  haltOf(job: Job): Halt | undefined {
    return this.#shifts.get(job.run.task.id)?.halt;
  }

  take(site: Site, run: Run, start?: Start): void {
    const shift = { job: new Job(site, run, this.#closing.signal, start), failures: 0 };
    this.#shifts.set(run.task.id, shift);
    this.#work(shift);
  }

  /** Takes over what an earlier process left unfinished: all of it, or only one run. */
  async adopt(site: Site, only?: string): Promise<void> {
    await upgradeState(site);
    for (const id of site.runs.openIds()) {
      if ((only && id !== only) || this.jobs.some((job) => job.run.id === id)) continue;
      const run = site.runs.read(id);
      if (run && run.phase !== 'done') {
        site.log('info', `adopted while ${run.phase}`, { task: run.task.id, run: id });
        this.take(site, run);
      } else {
        // Without its record, nothing that an agent still does could ever be published.
        await stopRunner(join(runDir(site.stateDir, id), 'agent'));
        site.runs.close(id);
      }
    }
  }

  /** Drives again the halted runs that are due. They get the present settings, since a new token may be the cure. */
  retry(site: Site, due: (halt: Halt, job: Job) => boolean): void {
    for (const shift of this.#shifts.values()) {
      if (!shift.halt || !due(shift.halt, shift.job)) continue;
      const { job } = shift;
      const isSameSource =
        job.site.settings.REPO === site.settings.REPO && job.site.settings.BOARD_ROOT === site.settings.BOARD_ROOT;
      const { tracker, workspace, sandbox, hide, log } = site;
      if (isSameSource) job.site = { ...job.site, tracker, workspace, sandbox, hide, log };
      this.#work(shift);
    }
  }

  /** Makes every halted run due, since what changed may be the cure. */
  hasten(): void {
    for (const halt of this.halts) halt.retryAt = Math.min(halt.retryAt, Date.now());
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

  #work(shift: Shift): void {
    const previous = shift.halt?.reason;
    shift.halt = undefined;
    this.track(this.#drive(shift, previous));
  }

  async #drive(shift: Shift, previous: string | undefined): Promise<void> {
    const { job } = shift;
    const { host, name } = job.site;
    try {
      const waiting = await drive(job);
      if (waiting) {
        shift.halt = { reason: waiting.waits, failed: false, accounts: waiting.accounts, retryAt: 0 };
      } else {
        this.#shifts.delete(job.run.task.id);
      }
    } catch (error) {
      if (job.signal.aborted) return job.leaveSeat().catch(() => {});
      const reason = job.site.hide(`${job.run.phase} failed: ${messageOf(error)}`);
      const retryAt = Date.now() + doubling(SECOND, ++shift.failures, LONGEST_RETRY);
      shift.halt = { reason, failed: true, accounts: [], retryAt };
      if (reason !== previous) job.log('error', reason);
      job.countFailure();
      await job.leaveSeat().catch(() => {});
    }
    job.subject = undefined;
    this.#onRest(job.run);
    host.changed(name);
    if (shift.halt && !shift.halt.failed && previous !== undefined) return;
    host.freed(name);
    host.wake(name);
  }
}
