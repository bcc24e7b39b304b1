import type { Changes, Snapshot } from '../../supervisor/protocol.ts';
import type { AccountRow, InstanceRow, TaskRow } from '../../workflow/overview.ts';
import { STATES, type TaskState } from '../../workflow/task.ts';
import { lastResult } from './last-result.ts';

export type Counts = Partial<Record<TaskState, number>>;

export function keyOf(row: { instance: string; id: string }): string {
  return `${row.instance}/${row.id}`;
}

/** As people say it: `api #212`. */
export function nameOf(row: { instance: string; ref: string }): string {
  return `${row.instance} ${row.ref}`;
}

/** What the supervisor last said. It stays when the supervisor goes. */
export class World {
  supervisor: Snapshot['supervisor'] | undefined;
  instances: readonly InstanceRow[] = [];
  accounts: readonly AccountRow[] = [];
  /** Those that need a person come first. */
  tasks: readonly TaskRow[] = [];
  #index: Map<string, TaskRow> | undefined;
  readonly #tally = lastResult(tally);

  /** Made at its first use, which comes after the first frame. */
  get #byKey(): Map<string, TaskRow> {
    this.#index ??= new Map(this.tasks.map((task) => [keyOf(task), task]));
    return this.#index;
  }

  replace({ tasks, ...rest }: Snapshot): void {
    this.#index = undefined;
    this.instances = [];
    this.tasks = tasks.sort(byUrgency);
    this.apply(rest);
  }

  apply({ supervisor, accounts, instances = [], tasks = [], goneInstances = [], goneTasks = [] }: Changes): void {
    this.supervisor = supervisor ?? this.supervisor;
    this.accounts = accounts ?? this.accounts;
    const replaced = new Set([...goneInstances, ...instances.map(({ name }) => name)]);
    if (replaced.size > 0) {
      const kept = this.instances.filter(({ name }) => !replaced.has(name));
      this.instances = [...kept, ...instances].sort((a, b) => compare(a.name, b.name));
    }
    if (tasks.length + goneTasks.length + goneInstances.length === 0) return;
    const orphans = this.tasks.filter((task) => goneInstances.includes(task.instance));
    const outdated = new Set<TaskRow | undefined>();
    for (const key of [...orphans, ...goneTasks, ...tasks].map(keyOf)) {
      outdated.add(this.#byKey.get(key));
      this.#byKey.delete(key);
    }
    for (const task of tasks) this.#byKey.set(keyOf(task), task);
    // Nearly all of it is in order already, which the sort takes in one pass.
    this.tasks = [...this.tasks.filter((task) => !outdated.has(task)), ...tasks].sort(byUrgency);
  }

  task(instance: string, id: string): TaskRow | undefined {
    return this.#byKey.get(keyOf({ instance, id }));
  }

  /** How people write a task's id, also once the task has left the list. */
  refOf(instance: string, id: string): string {
    return this.task(instance, id)?.ref ?? (/^\d+$/.test(id) ? `#${id}` : id);
  }

  counts(instance?: string): Counts {
    const { all, byInstance } = this.#tally(this.tasks);
    return instance === undefined ? all : (byInstance.get(instance) ?? {});
  }

  /** Reviewers at work count too. */
  get running(): number {
    return this.#tally(this.tasks).running;
  }

  get longestRef(): number {
    return this.#tally(this.tasks).longestRef;
  }

  /** Changes whenever a run or a backup of this instance does, or of any. */
  revision(instance?: string): string {
    const rows = this.instances.filter(({ name }) => (instance ?? name) === name);
    return rows.map(({ revision }) => revision).join();
  }
}

function tally(tasks: readonly TaskRow[]) {
  const all: Counts = {};
  const byInstance = new Map<string, Counts>();
  let longestRef = 0;
  let running = 0;
  for (const { instance, state, ref, run } of tasks) {
    if (run || state === 'running') running += 1;
    const own = byInstance.get(instance) ?? {};
    byInstance.set(instance, own);
    own[state] = (own[state] ?? 0) + 1;
    all[state] = (all[state] ?? 0) + 1;
    longestRef = Math.max(longestRef, ref.length);
  }
  return { all, byInstance, longestRef, running };
}

function byUrgency(a: TaskRow, b: TaskRow): number {
  if (a.state !== b.state) return STATES.indexOf(a.state) - STATES.indexOf(b.state);
  const last = Number.MAX_SAFE_INTEGER;
  return (
    (a.place ?? last) - (b.place ?? last) ||
    compare(a.instance, b.instance) ||
    a.id.length - b.id.length ||
    compare(a.id, b.id)
  );
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
