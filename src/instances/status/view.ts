import type { InstanceRow, TaskRow } from '../../overview/rows.ts';
import { isPaused, PAUSED } from '../../queue/pause.ts';
import type { RunManager } from '../../runs/run-manager.ts';
import { messageOf } from '../../text/errors.ts';
import { isoTime } from '../../text/time.ts';
import { trackerOf } from '../../trackers/registry.ts';
import type { Fault } from '../../workflow/merge-plan.ts';
import type { Run } from '../../workflow/run.ts';
import type { Task } from '../../workflow/task.ts';
import type { InstanceCore } from '../context.ts';
import type { ContextLoader } from '../context-loader.ts';
import type { Pass } from '../tick/pass.ts';
import { saveLastView } from './last-view.ts';
import { PaceReader } from './pace.ts';
import { afterRun, duringRun, rowOfRun, rowsOf } from './rows.ts';

/** What an instance shows: the last pass, brought up to date by its runs. */
export class View {
  readonly #core: InstanceCore;
  readonly #loader: ContextLoader;
  readonly #manager: RunManager;
  readonly #pace = new PaceReader();
  #tasks: Task[] = [];
  #rows: TaskRow[] = [];
  #accepted: TaskRow[] = [];
  #faults: Fault[] = [];
  #held: string | undefined;
  #tick: { at: number; nextAt: number; failure?: string } | undefined;
  #saved: string | undefined;

  constructor(core: InstanceCore, loader: ContextLoader, manager: RunManager) {
    this.#core = core;
    this.#loader = loader;
    this.#manager = manager;
  }

  get failure(): string | undefined {
    return this.#tick?.failure ?? this.#manager.retries.find((retry) => retry.failed)?.reason;
  }

  task(id: string): Task | undefined {
    return this.#tasks.find((task) => task.id === id);
  }

  /** What the trial merge has against it. */
  faultOf(id: string): Fault | undefined {
    return this.#faults.find((fault) => fault.id === id);
  }

  passed(pass: Pass): void {
    const { context } = this.#loader;
    if (!context) return;
    const before = new Map(this.#rows.map((row) => [row.id, row]));
    const occupied = new Set(pass.entries.filter((entry) => entry.occupied).map(({ task }) => task.id));
    this.#tasks = [...pass.entries, ...pass.accepted].map(({ task }) => task);
    // A run that ended during the pass has left a newer row than the pass's own.
    this.#rows = rowsOf(context, pass.entries, pass, Date.now()).map(
      (row) => (occupied.has(row.id) && before.get(row.id)) || row,
    );
    this.#accepted = rowsOf(context, pass.accepted, pass, Date.now()).map((row) => ({ ...row, actions: [] }));
    this.#faults = pass.trialStatus.faults;
    this.#held = [...pass.blockers.values()].find(({ scope }) => scope === 'held')?.reason;
  }

  drivenElsewhere(): void {
    this.#held = 'another process, such as `ccloop tick`, drives it; it is taken over when that ends';
  }

  /** A tick that failed leaves the rows of the last good pass. */
  ticked(nextInMs: number, failure?: string): void {
    this.#tick = { at: Date.now(), nextAt: Date.now() + nextInMs, failure };
    this.#core.host.changed(this.#core.name);
  }

  runRests(run: Run): void {
    const { context } = this.#loader;
    if (context)
      this.#rows = this.#rows.map((row) => (row.id === run.task.id ? afterRun(row, context, run, Date.now()) : row));
    this.save();
  }

  save(): void {
    const { stateDir, logFile } = this.#core;
    try {
      this.#saved = saveLastView(stateDir, { row: this.row(), tasks: this.taskRows() }, this.#saved);
    } catch (error) {
      if (this.#saved !== '') logFile.write({ kind: 'warn', text: `Cannot save the status: ${messageOf(error)}` });
      this.#saved = '';
    }
  }

  taskRows(): TaskRow[] {
    // An adopted run is known before any pass, and with the tracker away it is all that is known.
    const unlisted = this.#manager.runs.filter(({ task }) => !this.task(task.id));
    return [...this.#rows, ...unlisted.map((run) => rowOfRun(this.#core.name, run))].map((row) => {
      const active = this.#manager.of(row.id);
      return active ? duringRun(row, active.context, active.run, this.#manager.retryStateOf(active), Date.now()) : row;
    });
  }

  row(): InstanceRow {
    const { name, runs } = this.#core;
    const { settings, context, error, warnings } = this.#loader;
    const spent = runs.spentToday(Date.now());
    return {
      name,
      source: settings ? trackerOf(settings).source : '',
      worker: settings?.WORKER_ID ?? '',
      workdir: settings?.WORKDIR ?? '',
      accounts: settings?.CLAUDE_ACCOUNT ?? [],
      ...this.#health(),
      configError: context && error,
      warnings,
      lastTickAt: this.#tick && isoTime(this.#tick.at),
      nextTickAt: this.#tick && isoTime(this.#tick.nextAt),
      quota: context?.tracker.quota(),
      spentTodayUsd: spent.costUsd,
      estimatedTodayUsd: spent.estimatedUsd,
      accepted: this.#accepted.length > 0 ? this.#accepted : undefined,
      pace:
        context && (this.#manager.runs.length > 0 || this.#rows.some(({ place }) => place))
          ? this.#pace.read(context)
          : undefined,
      revision: runs.revision,
    };
  }

  #health(): Pick<InstanceRow, 'health' | 'reason'> {
    if (this.failure) return { health: 'failing', reason: this.failure };
    if (isPaused(this.#core.stateDir)) return { health: 'paused', reason: PAUSED };
    if (this.#held) return { health: 'held', reason: this.#held };
    return { health: this.#tick ? 'ok' : 'starting' };
  }
}
