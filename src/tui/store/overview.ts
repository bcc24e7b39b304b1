import { forecast, type Rows } from '../../forecast/forecast.ts';
import { groupOf, inMergeOrder } from '../../overview/digest.ts';
import type { AccountRow, Group, InstanceRow, Tally, TaskRow } from '../../overview/rows.ts';
import { byUrgency, compareText, tally } from '../../overview/task-rows.ts';
import type { Changes, Snapshot } from '../../supervisor/protocol.ts';
import { MINUTE } from '../../text/time.ts';
import { lastResult } from './last-result.ts';

export function keyOf(row: { instance: string; id: string }): string {
  return `${row.instance}/${row.id}`;
}

/** As people say it: `api #212`. */
export function nameOf(row: { instance: string; ref: string }): string {
  return `${row.instance} ${row.ref}`;
}

/** Its state, but work in review is told apart. */
export function stateWord({ state, group, delivery }: TaskRow) {
  if (state !== 'review') return state;
  if (delivery?.merged) return 'merged';
  if (delivery?.conflicts) return 'conflict';
  return group === 'ready' ? 'ready' : state;
}

/** What the supervisor last said. It stays when the supervisor goes. */
export class Overview {
  supervisor: Snapshot['supervisor'] | undefined;
  instances: readonly InstanceRow[] = [];
  accounts: readonly AccountRow[] = [];
  /** Those that need a person come first. */
  tasks: readonly TaskRow[] = [];
  #index: Map<string, TaskRow> | undefined;
  /** The supervisor's counts, for as long as only the first tasks are here. */
  #firstTally: Tally | undefined;
  readonly #tally = lastResult(tally);
  readonly #digest = lastResult(inGroups);
  readonly #starts = lastResult(startsOf);
  readonly #tallyByInstance = lastResult(tallyByInstance);

  /** Made at its first use, which comes after the first frame. */
  get #byKey(): Map<string, TaskRow> {
    this.#index ??= new Map(this.tasks.map((task) => [keyOf(task), task]));
    return this.#index;
  }

  replace({ tasks, tally, ...rest }: Snapshot & { tally?: Tally }): void {
    this.#firstTally = tally;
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
      this.instances = [...kept, ...instances].sort((a, b) => compareText(a.name, b.name));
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

  get hasAllTasks(): boolean {
    return this.supervisor !== undefined && this.#firstTally === undefined;
  }

  get tally(): Tally {
    return this.#firstTally ?? this.#tally(this.tasks);
  }

  get digest(): Grouped {
    return this.#digest(this.tasks, this.instances);
  }

  /** When the task should start, if it waits for its turn and that can be told. */
  startOf(task: TaskRow, now: number): string | undefined {
    if (!task.place || !this.hasAllTasks || !this.instances.some(({ pace }) => pace?.perTask)) return undefined;
    return this.#starts(this.tasks, this.instances, this.accounts, now - (now % MINUTE)).get(keyOf(task));
  }

  countsOf(instance: string): Tally['states'] {
    return (this.hasAllTasks && this.#tallyByInstance(this.tasks).get(instance)?.states) || {};
  }

  /** Changes whenever a run or a backup of this instance does, or of any. */
  revision(instance?: string): string {
    const rows = this.instances.filter(({ name }) => (instance ?? name) === name);
    return rows.map(({ revision }) => revision).join();
  }
}

interface Grouped {
  /** One group after another, without what is done. */
  tasks: TaskRow[];
  groups: Record<Group, TaskRow[]>;
}

function inGroups(tasks: readonly TaskRow[], instances: readonly InstanceRow[]): Grouped {
  const groups: Grouped['groups'] = { 'needs-you': [], ready: [], 'under-way': [], waiting: [], done: [] };
  for (const task of [...tasks, ...instances.flatMap(({ accepted = [] }) => accepted)])
    groups[groupOf(task)].push(task);
  groups.ready.sort(inMergeOrder);
  return { groups, tasks: [groups['needs-you'], groups.ready, groups['under-way'], groups.waiting].flat() };
}

function startsOf(tasks: Rows['tasks'], instances: Rows['instances'], accounts: Rows['accounts'], now: number) {
  return new Map(forecast({ tasks, instances, accounts }, now).tasks.map((task) => [keyOf(task), task.startsAt]));
}

function tallyByInstance(tasks: readonly TaskRow[]): Map<string, Tally> {
  const groups = new Map<string, TaskRow[]>();
  for (const task of tasks) groups.get(task.instance)?.push(task) ?? groups.set(task.instance, [task]);
  return new Map([...groups].map(([instance, own]) => [instance, tally(own)]));
}
