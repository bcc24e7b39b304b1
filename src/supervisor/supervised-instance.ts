import type { InstanceEntry } from '../config/registry.ts';
import { Instance, type TickResult } from '../instances/instance.ts';
import type { InstanceRow } from '../overview/rows.ts';
import { RunStore } from '../runs/run-store.ts';
import { isoTime } from '../text/time.ts';
import type { PathWatcher, Watch } from './path-watcher.ts';
import type { Scheduler, TickTimer } from './scheduler.ts';
import type { SharedHost } from './shared-host.ts';

/** An instance under the supervisor, with what wakes it. */
export class SupervisedInstance {
  readonly instance: Instance;
  readonly tickTimer: TickTimer<TickResult>;
  readonly ticks = { passed: 0, failed: 0, started: 0, lastMs: 0 };
  readonly #host: SharedHost;
  readonly #settings: Watch;
  readonly #tracker: Watch;
  /** Runs that an earlier supervisor left, until the instance has adopted them. */
  #inherited: number;
  #hasWork = false;
  #closed = false;

  constructor(entry: InstanceEntry, host: SharedHost, scheduler: Scheduler, watcher: PathWatcher) {
    this.#host = host;
    this.instance = new Instance(entry, host);
    this.tickTimer = scheduler.add(() => this.#tick());
    this.#tracker = watcher.watch(() => void this.tickTimer.wake());
    this.#settings = watcher.watch(() => {
      this.instance.reload();
      void this.tickTimer.wake();
    });
    this.#inherited = openRuns(entry);
    if (this.#inherited > 0) void this.tickTimer.wake();
  }

  get liveAgents(): number {
    if (this.instance.unfinished > 0) this.#inherited = 0;
    return this.#inherited || this.instance.liveAgents;
  }

  /** Whether a run is under way, or a task waits for one. */
  get isBusy(): boolean {
    return this.#hasWork || this.instance.unfinished > 0;
  }

  row(): InstanceRow {
    const { nextAt } = this.tickTimer;
    return { ...this.instance.row(), nextTickAt: nextAt === undefined ? undefined : isoTime(nextAt) };
  }

  /** Leaves its agents running. */
  close(): Promise<void> {
    this.#closed = true;
    this.tickTimer.stop();
    this.#settings.close();
    this.#tracker.close();
    this.#host.fairQueue.report(this.instance.name, [], false);
    this.#host.fairQueue.expect(this.instance.name, undefined);
    return this.instance.close();
  }

  async #tick(): Promise<TickResult> {
    const began = performance.now();
    if (this.ticks.passed + this.ticks.failed === 0) this.#watch();
    const result = await this.instance.tick(this.#host.draining ? { maxStarts: 0 } : {});
    this.#inherited = 0;
    if (this.#closed) return result;
    this.#watch();
    // A tick that failed may have seen no tasks at all.
    this.#hasWork = result.hasWork || (this.#hasWork && result.failure !== undefined);
    this.ticks[result.failure ? 'failed' : 'passed'] += 1;
    this.ticks.started += result.started;
    this.ticks.lastMs = performance.now() - began;
    this.#host.ticked(this.instance.name, result);
    this.#host.changed(this.instance.name);
    return result;
  }

  /** Done at every tick: the settings say what to watch, and on some file systems no event ever comes. */
  #watch(): void {
    const { settings, tracker } = this.instance.watchedPaths();
    this.#settings.set(settings);
    this.#tracker.set(tracker);
  }
}

function openRuns({ stateDir }: InstanceEntry): number {
  try {
    return new RunStore(stateDir, () => {}).openIds().length;
  } catch {
    // The instance's own tick reports a state dir that cannot be read.
    return 0;
  }
}
