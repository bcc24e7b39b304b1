import type { InstanceRow, TaskRow } from '../overview/rows.ts';
import type { Changes } from './protocol.ts';

type TaskKey = Pick<TaskRow, 'instance' | 'id'>;

const keyOf = ({ instance, id }: TaskKey) => `${instance}\n${id}`;

/** The changes that a client has yet to be sent. Only the latest word on each row is kept. */
export class PendingChanges {
  #whole: Pick<Changes, 'supervisor' | 'accounts'> = {};
  readonly #instances = new PendingRows<InstanceRow, string>();
  readonly #tasks = new PendingRows<TaskRow, TaskKey>();
  #any = false;

  add({ supervisor, accounts, instances = [], tasks = [], goneInstances = [], goneTasks = [] }: Changes): void {
    this.#any = true;
    if (supervisor) this.#whole.supervisor = supervisor;
    if (accounts) this.#whole.accounts = accounts;
    for (const name of goneInstances) this.#instances.remove(name, name);
    for (const task of goneTasks) this.#tasks.remove(keyOf(task), task);
    for (const row of instances) this.#instances.put(row.name, row);
    for (const row of tasks) this.#tasks.put(keyOf(row), row);
  }

  take(): Changes | undefined {
    if (!this.#any) return undefined;
    const [instances, goneInstances] = this.#instances.take();
    const [tasks, goneTasks] = this.#tasks.take();
    const changes = { ...this.#whole, instances, tasks, goneInstances, goneTasks };
    this.#whole = {};
    this.#any = false;
    return changes;
  }
}

class PendingRows<Row, Gone> {
  readonly #rows = new Map<string, Row>();
  readonly #gone = new Map<string, Gone>();

  put(key: string, row: Row): void {
    this.#gone.delete(key);
    this.#rows.set(key, row);
  }

  remove(key: string, gone: Gone): void {
    this.#rows.delete(key);
    this.#gone.set(key, gone);
  }

  take(): [Row[] | undefined, Gone[] | undefined] {
    return [emptied(this.#rows), emptied(this.#gone)];
  }
}

function emptied<T>(map: Map<string, T>): T[] | undefined {
  const values = [...map.values()];
  map.clear();
  return values.length > 0 ? values : undefined;
}
