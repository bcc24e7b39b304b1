import { join } from 'node:path';
import type { AccountLease } from '../accounts/availability.ts';
import { type AgentConfig, withChoice } from '../config/agent-config.ts';
import type { InstanceContext } from '../instances/context.ts';
import type { LogLine } from '../overview/rows.ts';
import type { Watch } from '../runner/watch.ts';
import type { Claim } from '../trackers/tracker.ts';
import type { History } from '../workflow/history.ts';
import { type Interruption, type Phase, Run, type RunFields } from '../workflow/run.ts';
import type { Task } from '../workflow/task.ts';
import type { Backup } from '../workspace/backups/manifest.ts';
import { runDir } from './run-store.ts';

export interface Subject {
  task: Task;
  history: History;
}

/** What the tick that planned a run already has in hand. */
export interface Start {
  subject: Subject;
  lease?: AccountLease;
}

/** A run in the hands of this process. Everything but `run` is lost in a crash, and the steps do without it. */
export class ActiveRun {
  context: InstanceContext;
  run: Run;
  /** Aborted when this process lets go of the run, which goes on without it. */
  readonly signal: AbortSignal;
  lease: AccountLease | undefined;
  subject: Subject | undefined;

  constructor(context: InstanceContext, run: Run, signal: AbortSignal, start?: Start) {
    this.signal = signal;
    this.context = context;
    this.run = run;
    this.lease = start?.lease;
    this.subject = start?.subject;
  }

  get claim(): Claim {
    const { id: op, role, round, expiresAt } = this.run;
    return { op, round, expiresAt, role: role === 'reviewer' ? 'reviewer' : 'author' };
  }

  get agentConfig(): AgentConfig | undefined {
    return this.run.role === 'reviewer' ? this.context.reviewer : withChoice(this.context.author, this.run.agent);
  }

  get interruption(): Interruption | undefined {
    return this.context.runs.interruption(this.run.id);
  }

  get watch(): Watch {
    return { signal: this.signal, stopRequested: () => this.interruption?.reason };
  }

  /** Each start of the agent has its own. */
  get agentFolder(): string {
    const restarts = this.run.corrections?.restarts;
    return this.folder(restarts ? `agent-${restarts}` : 'agent');
  }

  folder(name: string): string {
    return join(runDir(this.context.stateDir, this.run.id), name);
  }

  /** Throws, and saves nothing, if the run would lack what its phase needs. */
  save(change: RunChange): void {
    const run = Run.parse({ ...this.run, ...change });
    this.context.runs.save(run);
    this.run = run;
    this.context.host.changed(this.context.name);
  }

  /** On disk too, since a tick from cron is a new process each time. The failure may be that very disk's. */
  countFailure(): void {
    this.run = { ...this.run, failures: (this.run.failures ?? 0) + 1 };
    try {
      this.context.runs.save(this.run);
    } catch {}
  }

  log(kind: LogLine['kind'], text: string): void {
    this.context.log(kind, text, { task: this.run.task.id, run: this.run.id });
  }

  logBackup(backup: Backup | undefined): void {
    if (backup) this.log('info', `backed up and cleaned as ${backup.id}: ${backup.cause}`);
  }

  /** The task and its past, read again if this process did not plan the run. Nothing if the task is gone. */
  async readSubject(): Promise<Subject | undefined> {
    if (this.subject) return this.subject;
    const { tracker } = this.context;
    const task = await tracker.read(this.run.task.id);
    return typeof task === 'string' ? undefined : { task, history: await tracker.history(task) };
  }

  /** Ends the run without spending an attempt, unless it was already asked to end. */
  suspend(reason: string): Progress {
    if (!this.interruption) this.context.runs.interrupt(this.run.id, { type: 'suspend', reason });
    return { phase: 'gathering' };
  }

  async leaveWorkspace(): Promise<void> {
    const { workspace } = this.context;
    await (this.run.role === 'reviewer' ? workspace.throwAways.remove(this.run.id) : workspace.close(this.run.task.id));
  }

  async releaseLease(): Promise<void> {
    const { lease } = this;
    this.lease = undefined;
    await lease?.lock?.release();
  }
}

export interface Waiting {
  waits: string;
  /** Those that it waits for. With none, it waits for a place on the machine. */
  accounts: string[];
}

export type RunChange = Partial<RunFields> & { phase?: Phase };

/** What a step has achieved; or why it must wait, which is no failure; or that its claim was lost. */
export type Progress = RunChange | Waiting | { lost: string };
