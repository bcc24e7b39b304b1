import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type AccountUse, usesOf } from '../config/agent-config.ts';
import type { InstanceEntry } from '../config/registry.ts';
import { ACCOUNT_FILE, POLICY_FILES } from '../config/settings.ts';
import { type Held, tryClaim } from '../locks/claims.ts';
import { InstanceLog } from '../logs/instance-log.ts';
import { MemoryStore } from '../runs/local-state-store.ts';
import { Crew } from '../runs/run-manager.ts';
import { RunRows } from '../runs/run-rows.ts';
import { RunStore } from '../runs/run-store.ts';
import { messageOf, Refusal } from '../text/errors.ts';
import { SECOND } from '../text/time.ts';
import type { ActionResult, InstanceAction, InstanceRow, TaskDetail, TaskRow } from '../workflow/overview.ts';
import type { Task } from '../workflow/task.ts';
import type { Ground } from './context.ts';
import { Configuration } from './context-loader.ts';
import type { Host } from './host.ts';
import { act } from './operator/act.ts';
import { detailOf, diffOf } from './operator/inspect.ts';
import { View } from './status/view.ts';
import { type PlannedStep, planOf } from './tick/pass.ts';
import { Ticker, type TickResult } from './tick/ticker.ts';

export type { PlannedStep, TickResult };

const LONGEST_WAIT_FOR_A_STOP = 30 * SECOND;

/** One repository's life, as a host sees it. */
export class Instance {
  readonly name: string;
  readonly stateDir: string;
  readonly runRows: RunRows;
  readonly #ground: Ground;
  readonly #configuration: Configuration;
  readonly #crew: Crew;
  readonly #view: View;
  readonly #ticker: Ticker;
  #ownership: Promise<Held | undefined> | undefined;

  constructor(entry: InstanceEntry, host: Host) {
    const { name, stateDir } = entry;
    const logFile = new InstanceLog(entry, (line) => host.log(line));
    const report = (text: string): void => logFile.write({ kind: 'error', text });
    const stores = { runs: new RunStore(stateDir, report), memories: new MemoryStore(stateDir, report) };
    this.name = name;
    this.stateDir = stateDir;
    this.runRows = new RunRows(name, stores.runs);
    this.#ground = { name, stateDir, host, logFile, ...stores };
    this.#configuration = new Configuration(this.#ground);
    this.#crew = new Crew((run) => this.#view.runRests(run));
    this.#view = new View(this.#ground, this.#configuration, this.#crew);
    this.#ticker = new Ticker(this.#ground, this.#configuration, this.#crew, this.#view, () => this.own());
  }

  get unfinished(): number {
    return this.#crew.jobs.length;
  }

  get liveAgents(): number {
    return this.#crew.liveAgents;
  }

  get failure(): string | undefined {
    return this.#view.failure;
  }

  /** One process at a time drives an instance's runs. False while another does. */
  async own(): Promise<boolean> {
    this.#ownership ??= tryClaim(join(this.stateDir, 'locks/driver'));
    let held: Held | undefined;
    try {
      held = await this.#ownership;
    } finally {
      if (!held) this.#ownership = undefined;
    }
    return held !== undefined;
  }

  tick({ maxStarts = Number.POSITIVE_INFINITY } = {}): Promise<TickResult> {
    return this.#ticker.tick(maxStarts);
  }

  /** Starts one run at most, and sees every run to its end. */
  async tickAndWait(): Promise<TickResult> {
    const result = await this.tick({ maxStarts: 1 });
    await this.idle();
    return result.waitsForSetup && result.started === 0 && !result.failure ? this.tickAndWait() : result;
  }

  /** Waits for the runs under way. It goes on ticking, so that their claims are kept and a closed task stops its agent. */
  async idle(): Promise<void> {
    while (this.#crew.busy) {
      const timer = new AbortController();
      const interval = sleep(this.#configuration.site?.pollIntervalMs(), undefined, { signal: timer.signal });
      await Promise.race([this.#crew.settled(), interval]).finally(() => timer.abort());
      if (this.#crew.busy) await this.tick({ maxStarts: 0 });
    }
  }

  async plan(): Promise<PlannedStep[]> {
    return planOf(await new Configuration(this.#ground, true).current());
  }

  async act(action: InstanceAction): Promise<ActionResult> {
    const site = () => this.#configuration.current();
    const result = await act({ ground: this.#ground, site, awaitRun: (run) => this.#awaitRun(run) }, action);
    this.#ground.host.wake(this.name);
    return result;
  }

  async detail(id: string): Promise<TaskDetail> {
    return detailOf(await this.#configuration.current(), this.#task(id), this.runRows);
  }

  async diff(id: string): Promise<string> {
    return diffOf(await this.#configuration.current(), this.#task(id));
  }

  row(): InstanceRow {
    return this.#view.row();
  }

  taskRows(): TaskRow[] {
    return this.#view.taskRows();
  }

  accountsInUse(): AccountUse[] {
    return usesOf(this.#configuration.site?.settings);
  }

  reload(): void {
    this.#configuration.invalidate();
    this.#crew.hasten();
  }

  watchedPaths(): { settings: string[]; tracker: string[] } {
    const { settings, site } = this.#configuration;
    const inWorkdir = settings ? [ACCOUNT_FILE, ...POLICY_FILES].map((name) => join(settings.WORKDIR, name)) : [];
    const inStateDir = ['.env', ACCOUNT_FILE].map((name) => join(this.stateDir, name));
    return { settings: [...inStateDir, ...inWorkdir], tracker: site?.tracker.newsFiles ?? [] };
  }

  /** Leaves agents running, for the next process to adopt. */
  async close(): Promise<void> {
    this.#crew.close();
    this.#configuration.close();
    await (await this.#ownership)?.release();
  }

  #task(id: string): Task {
    const task = this.#view.task(id);
    if (!task) throw new Refusal(`${this.name} has no open task ${id}.`);
    return task;
  }

  /** Whoever drives the instance ends the run. If nobody does, this process takes that on. */
  async #awaitRun(id: string): Promise<boolean> {
    const { runs, logFile } = this.#ground;
    if (await this.own()) {
      const site = await this.#configuration.current();
      await this.#crew.adopt(site, id).catch((error) => logFile.write({ kind: 'error', text: messageOf(error) }));
      this.#crew.retry(site, (_, job) => job.run.id === id);
    }
    const deadline = Date.now() + LONGEST_WAIT_FOR_A_STOP;
    while (runs.openIds().includes(id)) {
      if (Date.now() > deadline || this.#crew.jobs.some((job) => job.run.id === id && this.#crew.haltOf(job)))
        return false;
      await sleep(25);
    }
    return true;
  }
}
