import { endStrayProbes } from '../../runs/account-probe.ts';
import { pruneRuns } from '../../runs/prune.ts';
import type { Crew } from '../../runs/run-manager.ts';
import { messageOf } from '../../text/errors.ts';
import { doubling, HOUR, MINUTE, SECOND } from '../../text/time.ts';
import type { Ground } from '../context.ts';
import type { Configuration } from '../context-loader.ts';
import type { View } from '../status/view.ts';
import { type Pass, pass } from './pass.ts';
import type { Closed } from './preconditions.ts';

export interface TickResult {
  failure?: string;
  /** Another process drives the instance. */
  busy?: true;
  started: number;
  /** The accounts that it would use if they were free. */
  waitsFor: string[];
  waitsForMachine: boolean;
  waitsForSetup: boolean;
  nextInMs: number;
}

const INTERVAL_WITHOUT_SETTINGS = 15 * SECOND;
const LONGEST_BACK_OFF = 5 * MINUTE;
const SOONEST = 50;
/** A pass that changed a task is followed by another, so that an unblocked task need not wait for the next poll. */
const MOST_PASSES = 3;

/** Runs an instance's ticks one after another, and says when the next is due. */
export class Ticker {
  readonly #ground: Ground;
  readonly #configuration: Configuration;
  readonly #crew: Crew;
  readonly #view: View;
  readonly #own: () => Promise<boolean>;
  readonly #unlisted = new Set<string>();
  #last: Promise<unknown> = Promise.resolve();
  #closed = new Map<string, Closed>();
  #failures = 0;
  #failure: string | undefined;
  #tidiedAt = 0;
  #hasTakenOver = false;

  constructor(ground: Ground, configuration: Configuration, crew: Crew, view: View, own: () => Promise<boolean>) {
    this.#ground = ground;
    this.#configuration = configuration;
    this.#crew = crew;
    this.#view = view;
    this.#own = own;
  }

  /** Never throws, and never awaits an agent. */
  tick(maxStarts: number): Promise<TickResult> {
    const tick = this.#last.then(() => this.#tick(maxStarts));
    this.#last = tick;
    return tick;
  }

  async #tick(maxStarts: number): Promise<TickResult> {
    let started = 0;
    let latest: Pass | undefined;
    let failure: string | undefined;
    try {
      await this.#configuration.current();
      if (!(await this.#own())) {
        this.#view.drivenElsewhere();
        return { ...this.#resultOf(undefined), busy: true, started, nextInMs: SECOND };
      }
      if (!this.#hasTakenOver) {
        this.#hasTakenOver = true;
        await endStrayProbes(this.#ground.stateDir);
      }
      const parts = { configuration: this.#configuration, crew: this.#crew, unlisted: this.#unlisted };
      for (let passes = 0; passes < MOST_PASSES && (!latest || latest.wrote); passes++) {
        latest = await pass({ ...parts, maxStarts: maxStarts - started, earlier: this.#closed });
        this.#closed = latest.closed;
        started += latest.started.size;
        this.#view.passed(latest);
      }
      // A SETUP_COMMAND that is being tried again is not mended yet.
      failure = latest?.failure ?? (waitsForSetup(latest) ? this.#failure : undefined);
      this.#tidy();
    } catch (error) {
      failure = messageOf(error);
    }
    // The cure may lie where nothing watches, such as a new login of `gh`.
    if (failure) this.#configuration.invalidate();
    this.#note(failure);
    const result = { ...this.#resultOf(latest), started, failure: this.#failure };
    this.#view.ticked(result.nextInMs, this.#failure);
    if (latest || this.#failures === 1) this.#view.save();
    return result;
  }

  #resultOf(latest: Pass | undefined): Omit<TickResult, 'started'> {
    const interval = this.#configuration.site?.pollIntervalMs() ?? INTERVAL_WITHOUT_SETTINGS;
    const closed = [...new Set(latest?.closed.values())];
    const { halts } = this.#crew;
    const due = [
      ...closed.map(({ until }) => until),
      ...(latest?.entries ?? []).map(({ step }) => (step.type === 'wait' ? step.until : undefined)),
      ...halts.map(({ failed, retryAt }) => (failed ? retryAt : undefined)),
    ];
    const regular = doubling(interval, this.#failures, Math.max(interval, LONGEST_BACK_OFF));
    const soonest = due.reduce<number>((first, time) => (time ? Math.min(first, time - Date.now()) : first), regular);
    return {
      waitsFor: [...new Set([...closed, ...halts].flatMap(({ accounts }) => accounts ?? []))],
      waitsForMachine:
        closed.some(({ scope }) => scope === 'machine') ||
        halts.some(({ failed, accounts }) => !failed && accounts.length === 0),
      waitsForSetup: waitsForSetup(latest),
      nextInMs: Math.max(SOONEST, soonest),
    };
  }

  /** A failure is logged when it begins and when it ends, not at every tick. */
  #note(found: string | undefined): void {
    const { logFile } = this.#ground;
    const failure = found && (this.#configuration.site?.hide(found) ?? found);
    if (failure && failure !== this.#failure) logFile.write({ kind: 'error', text: failure });
    if (!failure && this.#failure) logFile.write({ kind: 'info', text: 'working again' });
    this.#failures = failure ? this.#failures + 1 : 0;
    this.#failure = failure;
  }

  #tidy(): void {
    if (Date.now() - this.#tidiedAt < HOUR) return;
    if (this.#tidiedAt > 0) this.#unlisted.clear();
    this.#tidiedAt = Date.now();
    pruneRuns(this.#ground.stateDir, Date.now(), this.#ground.runs.openIds());
  }
}

function waitsForSetup(latest: Pass | undefined): boolean {
  return [...(latest?.closed.values() ?? [])].some(({ scope }) => scope === 'setup');
}
