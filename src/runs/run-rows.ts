import type { RunRow } from '../workflow/overview.ts';
import { failsByItself, type Run, spendOf } from '../workflow/run.ts';
import type { RunStore } from './run-store.ts';

/** An instance's runs as the operator sees them. A finished run never changes, so its record is read once. */
export class RunRows {
  readonly #instance: string;
  readonly #store: RunStore;
  readonly #finished = new Map<string, RunRow>();

  constructor(instance: string, store: RunStore) {
    this.#instance = instance;
    this.#store = store;
  }

  /** Newest first. */
  list(since = 0): RunRow[] {
    return this.#store.idsSince(since).flatMap((id) => this.#finished.get(id) ?? this.#read(id) ?? []);
  }

  #read(id: string): RunRow | undefined {
    const run = this.#store.read(id);
    const row = run && rowOf(this.#instance, run);
    if (row?.endedAt) this.#finished.set(id, row);
    return row;
  }
}

function rowOf(instance: string, run: Run): RunRow {
  const { id, task, role, agent, startedAt, endedAt, outcome, withdrawn } = run;
  const cause = !endedAt ? 'running' : outcome && !withdrawn ? outcome.cause : 'withdrawn';
  return {
    instance,
    id,
    task: task.id,
    ref: task.ref,
    title: task.title,
    role,
    startedAt,
    endedAt,
    agent: agent?.kind,
    account: agent?.account,
    outcome: cause,
    result: failsByItself(run.evidence) && ['interrupted', 'failed'].includes(cause) ? 'tests failed' : cause,
    summary: withdrawn ?? outcome?.summary ?? '',
    ...spendOf(run),
  };
}
