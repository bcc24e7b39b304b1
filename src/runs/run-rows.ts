import type { RunRow } from '../overview/rows.ts';
import { type RunTotals, totalsOf } from '../overview/run-totals.ts';
import { unhurried } from '../processes/unhurried.ts';
import { failsByItself, type Run, spendOf } from '../workflow/run.ts';
import type { RunStore } from './run-store.ts';

const MOST_REMEMBERED = 5000;

export interface Page {
  limit?: number;
  /** Only the runs that began before the one with this id. */
  before?: string;
}

/** An instance's runs as the operator sees them, newest first. A finished run never changes, so its row is remembered. */
export class RunRows {
  readonly #instance: string;
  readonly #store: RunStore;
  readonly #finished = new Map<string, RunRow>();

  constructor(instance: string, store: RunStore) {
    this.#instance = instance;
    this.#store = store;
  }

  list(since = 0): RunRow[] {
    return this.#store.idsSince(since).flatMap((id) => this.#row(id) ?? []);
  }

  async page({ limit = Number.POSITIVE_INFINITY, before }: Page, after?: string): Promise<RunRow[]> {
    const rows: RunRow[] = [];
    for await (const id of unhurried(this.#store.ids({ after, before }))) {
      if (rows.length >= limit) break;
      const row = this.#row(id);
      if (row) rows.push(row);
    }
    return rows;
  }

  ofTask(task: string): RunRow[] {
    return this.#store
      .ofTask(task)
      .map((run) => rowOf(this.#instance, run))
      .reverse();
  }

  /** Of all the runs there ever were. */
  totals(): RunTotals {
    const { through, totals = totalsOf([]) } = this.#store.index.summary() ?? {};
    const later = [...this.#store.ids({ after: through })].flatMap((id) => this.#row(id) ?? []);
    // The instance may have had another name.
    return totalsOf(later, {
      ...totals,
      byInstance: totals.byInstance.map((all) => ({ ...all, name: this.#instance })),
    });
  }

  #row(id: string): RunRow | undefined {
    const known = this.#finished.get(id);
    if (known) return known;
    const run = this.#store.read(id);
    const row = run && rowOf(this.#instance, run);
    if (this.#finished.size >= MOST_REMEMBERED) this.#finished.clear();
    if (row?.endedAt) this.#finished.set(id, row);
    return row;
  }
}

/** One page of the runs of several instances. */
export async function newestRuns(instances: RunRows[], page: Page): Promise<RunRow[]> {
  let rows: RunRow[] = [];
  for (const runs of instances) {
    // Once the page is full, nothing older than its last row can enter it.
    const after = page.limit ? rows[page.limit - 1]?.id : undefined;
    rows = [...rows, ...(await runs.page(page, after))].sort((a, b) => (a.id < b.id ? 1 : -1)).slice(0, page.limit);
  }
  return rows;
}

export function rowOf(instance: string, run: Run): RunRow {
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
