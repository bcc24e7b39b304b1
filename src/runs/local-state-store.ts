import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../storage/files.ts';
import { readStoredOr, writeStored } from '../storage/stored.ts';
import { type AgentResult, NEVER_STARTED } from '../workflow/agent-result.ts';
import { blankLocalState, LocalState } from '../workflow/local-state.ts';
import { afterAttach, afterLaunch, afterOutcome, afterSetAside } from '../workflow/local-state-changes.ts';
import type { Outcome, Run } from '../workflow/run.ts';

/** `tasks/<id>.json`, and every change that is made to it. Only the process that drives the instance makes any, or one that is attached to the task. */
export class LocalStateStore {
  readonly #folder: string;
  readonly #report: (problem: string) => void;

  constructor(stateDir: string, report: (problem: string) => void) {
    this.#folder = join(stateDir, 'tasks');
    this.#report = report;
  }

  read(task: string): LocalState | undefined {
    return existsSync(this.#path(task)) ? readStoredOr(this.#path(task), LocalState, this.#report) : undefined;
  }

  tasks(): string[] {
    return listFolder(this.#folder).flatMap((name) => /^(.+)\.json$/.exec(name)?.[1] ?? []);
  }

  of(run: Run): LocalState {
    return this.read(run.task.id) ?? blankLocalState(run);
  }

  /** Keeps what `recall` made of it for the run that begins. */
  runPlanned(task: string, state: LocalState): void {
    writeStored(this.#path(task), state);
  }

  /** For a task that cannot start yet, and should not be asked again at every tick. */
  delayed(task: string, state: LocalState, delay: LocalState['delay']): void {
    writeStored(this.#path(task), { ...state, delay });
  }

  claimLost(run: Run, delay: LocalState['delay']): void {
    this.#change(run, (state) => ({ ...state, delay }));
  }

  backupNotRestored(run: Run): void {
    this.#change(run, (state) => ({ ...state, backup: undefined }));
  }

  commitsSetAside(run: Run): void {
    this.#change(run, afterSetAside);
  }

  launched(run: Run, now: number): void {
    this.#change(run, (state) => afterLaunch(state, run, now));
  }

  /** So that the next resume does not pay for this run again, even if this one is withdrawn and never judged. */
  charged(run: Run, { session, sessionTotals: totals }: AgentResult): void {
    const conversation = run.resumes && this.of(run).conversation;
    if (!conversation || conversation.id !== session) return;
    this.#change(run, (state) => ({ ...state, conversation: { ...conversation, totals } }));
  }

  judged(run: Run, outcome: Outcome, now: number): void {
    this.#change(run, (state) => afterOutcome(state, run, outcome, now));
  }

  /** If a person only paused the task, the next run gets the backup back. */
  withdrawn(run: Run, backup: string): void {
    this.#change(run, (state) => ({ ...state, backup }));
  }

  detached(task: string, left: Parameters<typeof afterAttach>[1]): void {
    const state = this.read(task);
    if (state) writeStored(this.#path(task), afterAttach(state, left));
  }

  /** The next run delivers the work with no agent. `remarks` then count as answered. */
  finishedByHand(task: string, remarks: string[]): void {
    const state = this.read(task);
    const ending = { ...NEVER_STARTED, kind: 'completed', detail: '' } as const;
    if (state) writeStored(this.#path(task), { ...state, unpushed: { ending, remarks } });
  }

  checksPassed(task: string): void {
    const state = this.read(task);
    if (state && state.attempts > 0) writeStored(this.#path(task), { ...state, attempts: 0 });
  }

  forget(task: string): void {
    rmSync(this.#path(task), { force: true });
  }

  #change(run: Run, change: (state: LocalState) => LocalState): void {
    writeStored(this.#path(run.task.id), change(this.of(run)));
  }

  #path(task: string): string {
    return join(this.#folder, `${task}.json`);
  }
}
