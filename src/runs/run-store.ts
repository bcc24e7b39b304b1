import { randomBytes } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder, readLossyText, writeText } from '../storage/files.ts';
import { readStored, readStoredOr, writeStored } from '../storage/stored.ts';
import { Refusal } from '../text/errors.ts';
import { DAY, dayOf, isoTime } from '../text/time.ts';
import { type Cost, totalCost } from '../workflow/agent-result.ts';
import { Interruption, Run } from '../workflow/run.ts';
import { costOf, type RunCost } from './run-cost.ts';
import { RunIndex } from './run-index.ts';

// Only these are ccloop's: an adopted state dir has another program's records beside them.
const RUN_ID = /^\d{8}-\d{9}-[0-9a-f]{4}$/;
const AFTER_EVERY_ID = '~';

/** The records in `runs/`, and in `runs/open/` a mark for each that is unfinished, so that finding those reads no other. */
export class RunStore {
  readonly index: RunIndex;
  readonly #stateDir: string;
  readonly #report: (problem: string) => void;
  /** The runs of the last days as they were last read. Only the unfinished ones can have changed since. */
  #recent: { day: string; runs: Map<string, RunCost>; isStale: boolean } | undefined;
  /** Grows whenever a run begins or ends. */
  revision = 0;

  constructor(stateDir: string, report: (problem: string) => void) {
    this.index = new RunIndex(stateDir);
    this.#stateDir = stateDir;
    this.#report = report;
  }

  begin(run: Run): void {
    writeText(this.#mark(run.id), '');
    this.index.add(run.id, run.task.id);
    this.save(run);
    this.revision++;
  }

  save(run: Run): void {
    writeStored(recordPath(this.#stateDir, run.id), run);
    if (this.#recent) this.#recent.isStale = true;
    if (run.phase === 'done') this.close(run.id);
  }

  /** For a claim that was lost: nothing ran, so there is nothing to keep. */
  discard(id: string): void {
    rmSync(runDir(this.#stateDir, id), { recursive: true, force: true });
    rmSync(recordPath(this.#stateDir, id), { force: true });
    this.close(id);
  }

  close(id: string): void {
    rmSync(this.#mark(id), { force: true });
    this.revision++;
  }

  openIds(): string[] {
    return listFolder(join(this.#stateDir, 'runs/open')).filter((id) => RUN_ID.test(id));
  }

  read(id: string): Run | undefined {
    return readStoredOr(recordPath(this.#stateDir, id), Run, this.#report);
  }

  unfinished(): Run[] {
    return this.#readAll(this.openIds()).filter((run) => run.phase !== 'done');
  }

  /** The ids between these two, newest first. A long history is read only as far as the caller goes. */
  *ids({ after = '', before = AFTER_EVERY_ID } = {}): Generator<string> {
    for (const id of this.index.isComplete ? this.index.ids(after, before) : this.recordedIds()) {
      if (id > after && id < before && RUN_ID.test(id)) yield id;
    }
  }

  /** Newest first. */
  idsSince(time: number): string[] {
    return [...this.ids({ after: idPrefix(time) })];
  }

  /** Newest first, from the folder itself. */
  recordedIds(): string[] {
    return listFolder(join(this.#stateDir, 'runs'))
      .flatMap((name) => (name.endsWith('.json') ? name.slice(0, -'.json'.length) : []))
      .filter((id) => RUN_ID.test(id))
      .reverse();
  }

  /** Oldest first. */
  ofTask(task: string): Run[] {
    const ids = this.index.isComplete ? this.index.idsOf(task) : this.recordedIds();
    return this.#readAll(ids.reverse()).filter((run) => run.task.id === task);
  }

  /** Live runs count with what they have used so far. */
  spentToday(now: number): Cost {
    const today = this.#recentRuns(now).filter(({ endedOn }) => !endedOn || endedOn === dayOf(now));
    return totalCost(today.map(({ cost }) => cost));
  }

  /** What this instance's runs have added to an account's spend today. */
  chargedToday(isAccount: (agent: NonNullable<Run['agent']>) => boolean, now: number): Cost {
    const charges = this.#recentRuns(now).flatMap(({ agent, charges }) => (agent && isAccount(agent) ? charges : []));
    return totalCost(charges.filter(({ day }) => day === dayOf(now)));
  }

  /** A file of its own, because the process that asks need not be the one that drives the run. */
  interrupt(id: string, interruption: Interruption): void {
    writeStored(this.#interruptionPath(id), interruption);
  }

  interruption(id: string): Interruption | undefined {
    const path = this.#interruptionPath(id);
    return existsSync(path) ? readStoredOr(path, Interruption, this.#report) : undefined;
  }

  #recentRuns(now: number): RunCost[] {
    const day = dayOf(now);
    if (this.#recent?.day !== day || this.#recent.isStale) {
      const runs = new Map<string, RunCost>();
      for (const id of this.idsSince(now - 3 * DAY)) {
        const known = this.#recent?.runs.get(id);
        const run = known?.endedOn ? known : costOf(this.read(id));
        if (run) runs.set(id, run);
      }
      this.#recent = { day, runs, isStale: false };
    }
    return [...this.#recent.runs.values()];
  }

  #readAll(ids: string[]): Run[] {
    return ids.flatMap((id) => this.read(id) ?? []);
  }

  #mark(id: string): string {
    return join(this.#stateDir, 'runs/open', id);
  }

  #interruptionPath(id: string): string {
    return join(runDir(this.#stateDir, id), 'interruption.json');
  }
}

export function newRunId(now: number): string {
  return `${idPrefix(now)}-${randomBytes(2).toString('hex')}`;
}

export function runDir(stateDir: string, id: string): string {
  return join(stateDir, 'runs', id);
}

export function readPrompt(stateDir: string, id: string): string {
  if (!RUN_ID.test(id) || !readStored(recordPath(stateDir, id), Run)) throw new Refusal(`There is no run ${id}.`);
  return (
    readLossyText(join(runDir(stateDir, id), 'agent/prompt')) ?? 'This run started no agent, or its prompt was pruned.'
  );
}

function recordPath(stateDir: string, id: string): string {
  return `${runDir(stateDir, id)}.json`;
}

function idPrefix(time: number): string {
  return isoTime(time)
    .replace(/[-:.Z]/g, '')
    .replace('T', '-');
}
