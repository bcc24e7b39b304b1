import { reportHalts, type TickFindings } from '../../notifications/report-halts.ts';
import { PAUSED } from '../../queue/pause.ts';
import { Poller } from '../../queue/poller.ts';
import type { Blocker } from '../../queue/preconditions.ts';
import { Preparer } from '../../queue/prepare-ahead.ts';
import { Starter } from '../../queue/start.ts';
import { endStrayProbes } from '../../runs/account-probe.ts';
import { addUpEndedRuns, tidyHistory } from '../../runs/history-upkeep.ts';
import type { RunManager } from '../../runs/run-manager.ts';
import { messageOf } from '../../text/errors.ts';
import { doubling, HOUR, MINUTE, SECOND } from '../../text/time.ts';
import type { Priority } from '../../workflow/task.ts';
import type { InstanceCore } from '../context.ts';
import type { ContextLoader } from '../context-loader.ts';
import type { View } from '../status/view.ts';
import { BackgroundTrial } from './background-trial.ts';
import { sendDigestIfDue } from './daily-digest.ts';
import { WorkspaceFreer } from './free-workspaces.ts';
import { type Pass, pass } from './pass.ts';

export interface TickResult {
  failure?: string;
  /** Another process drives the instance. */
  busy?: true;
  started: number;
  /** The accounts that it would use if they were free. */
  waitsFor: string[];
  waitsForMachine: boolean;
  waitsForSetup: boolean;
  /** Whether its next task waits only for one of its own runs to end. */
  waitsForSlot: boolean;
  /** Of the first task that waits for an account, the machine or a slot. */
  priority?: Priority;
  /** Whether a task will run without a person's help, once its turn or its time has come. */
  hasWork: boolean;
  nextInMs: number;
}

const INTERVAL_WITHOUT_SETTINGS = 15 * SECOND;
const LONGEST_BACK_OFF = 5 * MINUTE;
const SOONEST = 50;
/** A pass that changed a task is followed by another, so that an unblocked task need not wait for the next poll. */
const MOST_PASSES = 3;

/** Runs an instance's ticks one after another, and says when the next is due. */
export class Ticker {
  readonly #core: InstanceCore;
  readonly #loader: ContextLoader;
  readonly #manager: RunManager;
  readonly #view: View;
  readonly #own: () => Promise<boolean>;
  /** What one pass leaves to the next. */
  readonly #kept = {
    unlisted: new Set<string>(),
    poller: new Poller(),
    preparer: new Preparer(),
    freer: new WorkspaceFreer(),
  };
  readonly #starter: Starter;
  readonly #trial = new BackgroundTrial();
  #last: Promise<unknown> = Promise.resolve();
  #blockers = new Map<string, Blocker>();
  #failures = 0;
  #failure: string | undefined;
  #seen: TickFindings | undefined;
  #tidiedAt = 0;
  #tidying = Promise.resolve();
  /** The run store's revision. */
  #addedUpAt?: number;
  #hasTakenOver = false;

  constructor(core: InstanceCore, loader: ContextLoader, manager: RunManager, view: View, own: () => Promise<boolean>) {
    this.#core = core;
    this.#loader = loader;
    this.#manager = manager;
    this.#view = view;
    this.#own = own;
    this.#starter = new Starter(loader, manager);
  }

  get hasUnseenTrial(): boolean {
    return this.#trial.isUnseen;
  }

  /** Resolves once the past runs are quick to read. The first time, that means reading them all. */
  tidied(): Promise<void> {
    return this.#tidying;
  }

  /** Never throws, and never awaits an agent. */
  tick(maxStarts: number): Promise<TickResult> {
    const tick = this.#last.then(() => this.#tick(maxStarts));
    this.#last = tick;
    return tick;
  }

  /** Tells the operator what has stopped work since the last time, and what no longer does. Never throws. */
  async reportHalts(): Promise<void> {
    if (!this.#seen) return;
    await reportHalts(this.#core, this.#loader.context, this.#manager, this.#seen).catch((error) =>
      this.#core.logFile.write({ kind: 'warn', text: `Cannot tell the operator: ${messageOf(error)}` }),
    );
  }

  async #tick(maxStarts: number): Promise<TickResult> {
    let started = 0;
    let latest: Pass | undefined;
    let failure: string | undefined;
    try {
      await this.#loader.current();
      if (!(await this.#own())) {
        this.#view.drivenElsewhere();
        return { ...this.#resultOf(undefined), busy: true, started, nextInMs: SECOND };
      }
      if (!this.#hasTakenOver) {
        this.#hasTakenOver = true;
        await endStrayProbes(this.#core.stateDir);
      }
      const parts = { loader: this.#loader, manager: this.#manager, starter: this.#starter, ...this.#kept };
      for (let passes = 0; passes < MOST_PASSES && (!latest || latest.wrote); passes++) {
        latest = await pass({ ...parts, maxStarts: maxStarts - started, earlier: this.#blockers });
        this.#blockers = latest.blockers;
        started += latest.started.size;
        this.#view.passed(latest);
      }
      if (latest) this.#trial.consider(await this.#loader.current(), this.#manager, latest);
      // A SETUP_COMMAND that is being tried again is not fixed yet.
      failure = latest?.failure ?? (waitsForSetup(latest) ? this.#failure : undefined);
      this.#tidy();
    } catch (error) {
      failure = messageOf(error);
    }
    // The cure may lie where nothing watches, such as a new login of `gh`.
    if (failure) this.#loader.invalidate();
    this.#note(failure);
    const result = { ...this.#resultOf(latest), started, failure: this.#failure };
    this.#view.ticked(result.nextInMs, this.#failure);
    if (latest || this.#failures === 1) this.#view.save();
    this.#seen = { pass: latest, failure };
    await this.reportHalts();
    const { context } = this.#loader;
    if (context) await sendDigestIfDue(context, Date.now()).catch((error) => context.log('warn', messageOf(error)));
    return result;
  }

  #resultOf(latest: Pass | undefined): Omit<TickResult, 'started'> {
    const interval = this.#loader.context?.pollIntervalMs() ?? INTERVAL_WITHOUT_SETTINGS;
    const blockers = [...new Set(latest?.blockers.values())];
    const { retries } = this.#manager;
    const due = [
      ...blockers.map(({ until }) => until),
      ...(latest?.entries ?? []).map(({ step }) => (step.type === 'wait' ? step.until : undefined)),
      ...retries.map(({ failed, retryAt }) => (failed ? retryAt : undefined)),
    ];
    const regular = doubling(interval, this.#failures, Math.max(interval, LONGEST_BACK_OFF));
    const soonest = due.reduce<number>((first, time) => (time ? Math.min(first, time - Date.now()) : first), regular);
    return {
      waitsFor: [...new Set([...blockers, ...retries].flatMap(({ accounts }) => accounts ?? []))],
      waitsForMachine:
        blockers.some(({ scope }) => scope === 'machine') ||
        retries.some(({ failed, accounts }) => !failed && accounts.length === 0),
      waitsForSetup: waitsForSetup(latest),
      waitsForSlot: blockers.some(({ scope }) => scope === 'slot'),
      priority: latest?.entries.find(({ task }) => waitsItsTurn(latest.blockers.get(task.id)))?.task.priority,
      hasWork: blockers.some(({ reason }) => reason !== PAUSED) || due.some(Boolean),
      nextInMs: latest?.hasMore ? SOONEST : Math.max(SOONEST, soonest),
    };
  }

  /** A failure is logged when it begins and when it ends, not at every tick. */
  #note(found: string | undefined): void {
    const { logFile } = this.#core;
    const failure = found && (this.#loader.context?.hide(found) ?? found);
    if (failure && failure !== this.#failure) logFile.write({ kind: 'error', text: failure });
    if (!failure && this.#failure) logFile.write({ kind: 'info', text: 'working again' });
    this.#failures = failure ? this.#failures + 1 : 0;
    this.#failure = failure;
  }

  #tidy(): void {
    const { runs, logFile } = this.#core;
    if (this.#addedUpAt !== runs.revision) addUpEndedRuns(this.#core);
    this.#addedUpAt = runs.revision;
    if (Date.now() - this.#tidiedAt < HOUR) return;
    if (this.#tidiedAt > 0) this.#kept.unlisted.clear();
    this.#tidiedAt = Date.now();
    this.#tidying = tidyHistory(this.#core, Date.now()).catch((error) =>
      logFile.write({ kind: 'warn', text: `Cannot tidy the past runs: ${messageOf(error)}` }),
    );
  }
}

function waitsForSetup(latest: Pass | undefined): boolean {
  return [...(latest?.blockers.values() ?? [])].some(({ scope }) => scope === 'setup');
}

function waitsItsTurn(blocker: Blocker | undefined): boolean {
  return blocker?.accounts !== undefined || blocker?.scope === 'machine' || blocker?.scope === 'slot';
}
