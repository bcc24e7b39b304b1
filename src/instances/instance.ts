import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type AccountUse, accountKey, usesOf } from '../config/agent-config.ts';
import { defaultsPath } from '../config/defaults.ts';
import type { InstanceEntry } from '../config/registry.ts';
import { ACCOUNT_FILE, POLICY_FILES, SAVED_POLICY } from '../config/settings.ts';
import { type Held, tryClaim } from '../locks/claims.ts';
import { InstanceLog } from '../logs/instance-log.ts';
import { BranchChecks } from '../merging/branch-checks.ts';
import { merge } from '../merging/merge.ts';
import { type PlanRequest, planMerge } from '../merging/plan.ts';
import { act } from '../operator/act.ts';
import type { ActionResult, InstanceAction } from '../operator/actions.ts';
import { detailOf, diffOf, shownTask } from '../operator/inspect.ts';
import { readMergeState } from '../operator/merge-state.ts';
import { readTask } from '../operator/task-actions.ts';
import type { InstanceRow, ShownTask, TaskDetail, TaskRow } from '../overview/rows.ts';
import { LocalStateStore } from '../runs/local-state-store.ts';
import { RunManager } from '../runs/run-manager.ts';
import { RunRows } from '../runs/run-rows.ts';
import { RunStore } from '../runs/run-store.ts';
import { messageOf } from '../text/errors.ts';
import { SECOND } from '../text/time.ts';
import type { MergePlan, MergeResult } from '../workflow/merge-plan.ts';
import type { Task } from '../workflow/task.ts';
import type { InstanceContext, InstanceCore } from './context.ts';
import { ContextLoader } from './context-loader.ts';
import type { Host } from './host.ts';
import { View } from './status/view.ts';
import { type PlannedStep, planOf } from './tick/pass.ts';
import { Ticker, type TickResult } from './tick/ticker.ts';

export type { PlannedStep, TickResult };

const LONGEST_WAIT_FOR_A_STOP = 30 * SECOND;

/** One repository's loop, as a host sees it. */
export class Instance {
  readonly name: string;
  readonly stateDir: string;
  readonly runRows: RunRows;
  readonly #core: InstanceCore;
  readonly #loader: ContextLoader;
  readonly #manager: RunManager;
  readonly #view: View;
  readonly #ticker: Ticker;
  #ownership: Promise<Held | undefined> | undefined;

  constructor(entry: InstanceEntry, host: Host) {
    const { name, stateDir } = entry;
    const logFile = new InstanceLog(entry, (line) => host.log(line));
    const report = (text: string): void => logFile.write({ kind: 'error', text });
    const stores = { runs: new RunStore(stateDir, report), localStates: new LocalStateStore(stateDir, report) };
    this.name = name;
    this.stateDir = stateDir;
    this.runRows = new RunRows(name, stores.runs);
    this.#core = { name, stateDir, host, logFile, branchChecks: new BranchChecks(stateDir), ...stores };
    this.#loader = new ContextLoader(this.#core);
    this.#manager = new RunManager((run) => this.#view.runRests(run));
    this.#view = new View(this.#core, this.#loader, this.#manager);
    this.#ticker = new Ticker(this.#core, this.#loader, this.#manager, this.#view, () => this.own());
  }

  get unfinished(): number {
    return this.#manager.activeRuns.length;
  }

  get liveAgents(): number {
    return this.#manager.liveAgents;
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
    await this.#ticker.tidied();
    if (this.#manager.retries.length > 0) await this.#ticker.reportHalts();
    if (this.#ticker.hasUnseenTrial) await this.tick({ maxStarts: 0 });
    return result.waitsForSetup && result.started === 0 && !result.failure ? this.tickAndWait() : result;
  }

  /** Waits for the runs under way. It goes on ticking, so that their claims are kept and a closed task stops its agent. */
  async idle(): Promise<void> {
    while (this.#manager.busy) {
      const timer = new AbortController();
      const interval = sleep(this.#loader.context?.pollIntervalMs(), undefined, { signal: timer.signal });
      await Promise.race([this.#manager.settled(), interval]).finally(() => timer.abort());
      if (this.#manager.busy) await this.tick({ maxStarts: 0 });
    }
  }

  async plan(): Promise<PlannedStep[]> {
    return planOf(await new ContextLoader(this.#core, true).current());
  }

  async act(action: InstanceAction): Promise<ActionResult> {
    const context = () => this.#loader.current();
    const result = await act({ core: this.#core, context, awaitRun: (run) => this.#awaitRun(run) }, action);
    this.#core.host.wake(this.name);
    return result;
  }

  async planMerge(request: PlanRequest): Promise<MergePlan> {
    const context = await this.#loader.current();
    return planMerge(context, await readMergeState(context), request).finally(() => this.#core.host.wake(this.name));
  }

  async merge(plan: MergePlan): Promise<MergeResult> {
    const context = await this.#loader.current();
    const result = await merge(context, plan, () => readMergeState(context));
    // So that the rows show it as soon as the command returns.
    await this.tick({ maxStarts: 0 });
    this.#core.host.wake(this.name);
    return result;
  }

  async detail(id: string): Promise<TaskDetail> {
    if (!this.#core.runs.index.isComplete) await this.#ticker.tidied();
    return detailOf(await this.#loader.current(), await this.#task(id), this.runRows, this.#view.faultOf(id));
  }

  async show(id: string): Promise<ShownTask> {
    const context = await this.#loader.current();
    const task = await readTask(context, id);
    const detail = await detailOf(context, task, this.runRows, this.#view.faultOf(task.id));
    return shownTask(
      context,
      task,
      detail,
      this.taskRows().find((row) => row.id === task.id),
    );
  }

  /** For a command that works in the task's folder itself. */
  context(): Promise<InstanceContext> {
    return this.#loader.current();
  }

  contextAfterFetch(): Promise<InstanceContext> {
    return this.#loader.fetch();
  }

  async diff(id: string): Promise<string> {
    return diffOf(await this.#loader.current(), await this.#task(id));
  }

  row(): InstanceRow {
    return this.#view.row();
  }

  taskRows(): TaskRow[] {
    return this.#view.taskRows();
  }

  accountsInUse(): AccountUse[] {
    return usesOf(this.#loader.context?.settings);
  }

  /** The keys of those that its unfinished runs have or had. */
  accountsOfRuns(): string[] {
    return this.#manager.runs.flatMap(({ agent }) => (agent ? accountKey(agent.kind, agent.account) : []));
  }

  reload(): void {
    this.#loader.invalidate();
    this.#manager.retryNow();
  }

  watchedPaths(): { settings: string[]; tracker: string[] } {
    const { settings, context } = this.#loader;
    const inWorkdir = settings ? [ACCOUNT_FILE, ...POLICY_FILES].map((name) => join(settings.WORKDIR, name)) : [];
    const inStateDir = ['.env', ACCOUNT_FILE, SAVED_POLICY].map((name) => join(this.stateDir, name));
    return {
      settings: [defaultsPath(this.#core.host.env), ...inStateDir, ...inWorkdir],
      tracker: context?.tracker.watchPaths ?? [],
    };
  }

  /** Leaves agents running, for the next process to adopt. */
  async close(): Promise<void> {
    this.#manager.close();
    this.#loader.close();
    await (await this.#ownership)?.release();
  }

  async #task(id: string): Promise<Task> {
    return this.#view.task(id) ?? readTask(await this.#loader.current(), id);
  }

  /** Whoever drives the instance ends the run. If nobody does, this process takes that on. */
  async #awaitRun(id: string): Promise<boolean> {
    const { runs, logFile } = this.#core;
    if (await this.own()) {
      const context = await this.#loader.current();
      await this.#manager.adopt(context, id).catch((error) => logFile.write({ kind: 'error', text: messageOf(error) }));
      this.#manager.driveAgain(context, (_, active) => active.run.id === id);
    }
    const deadline = Date.now() + LONGEST_WAIT_FOR_A_STOP;
    while (runs.openIds().includes(id)) {
      if (
        Date.now() > deadline ||
        this.#manager.activeRuns.some((active) => active.run.id === id && this.#manager.retryStateOf(active))
      )
        return false;
      await sleep(25);
    }
    return true;
  }
}
