import manifest from '../../package.json' with { type: 'json' };
import type { AccountRow } from '../overview/rows.ts';
import { byUrgency } from '../overview/task-rows.ts';
import { isoTime, SECOND } from '../text/time.ts';
import type { InstanceSet } from './instance-set.ts';
import type { Changes, Snapshot } from './protocol.ts';
import type { Server } from './server.ts';

const GATHER_MS = 25;

/** The rows that clients see. It remembers what it last published, and publishes only what differs. */
export class Overview {
  readonly #startedAt = isoTime(Date.now());
  readonly #stale = new Set<string>();
  /** Rows as JSON, by instance and then by task. */
  readonly #published = new Map<string, { row: string; tasks: Map<string, string> }>();
  #publishedSupervisor = '';
  #accounts: AccountRow[] = [];
  #readingAccounts?: Promise<void>;
  #gathering?: NodeJS.Timeout;
  // Other processes use the accounts too, and say nothing.
  readonly #poll = setInterval(() => this.#refreshIfWatched(), SECOND).unref();
  server?: Pick<Server, 'publish' | 'hasSubscribers'>;

  constructor(
    readonly instanceSet: InstanceSet,
    readonly notice?: string,
  ) {}

  snapshot(): Snapshot {
    this.#publish();
    const all = [...this.instanceSet.byName].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, supervised]) => supervised);
    return {
      supervisor: this.#supervisorRow(),
      instances: all.map((supervised) => supervised.row()),
      accounts: this.#accounts,
      tasks: all.flatMap((supervised) => supervised.instance.taskRows()).sort(byUrgency),
    };
  }

  changed(instance?: string): void {
    if (instance !== undefined) this.#stale.add(instance);
    // With nobody to tell, the next snapshot catches up.
    if (this.server?.hasSubscribers()) this.#gathering ??= setTimeout(() => this.#publish(), GATHER_MS).unref();
  }

  /** Reads the accounts afresh. A store that is slow to answer keeps nobody waiting long. */
  refreshAccounts(): Promise<void> {
    this.#readingAccounts ??= this.#readAccounts().finally(() => {
      this.#readingAccounts = undefined;
    });
    const patience = new Promise<void>((over) => setTimeout(over, SECOND).unref());
    return Promise.race([this.#readingAccounts, patience]);
  }

  close(): void {
    clearInterval(this.#poll);
    clearTimeout(this.#gathering);
  }

  #refreshIfWatched(): void {
    if (this.server?.hasSubscribers()) void this.refreshAccounts();
  }

  async #readAccounts(): Promise<void> {
    const addresses = [...this.instanceSet.storeAddresses()].sort(([a], [b]) => (a < b ? -1 : 1));
    const accounts = await Promise.all(
      addresses.map(([name, [place]]) => this.instanceSet.host.accountRow(name, place)),
    );
    if (JSON.stringify(accounts) === JSON.stringify(this.#accounts)) return;
    this.#accounts = accounts;
    this.server?.publish({ accounts });
  }

  #publish(): void {
    clearTimeout(this.#gathering);
    this.#gathering = undefined;
    const supervisor = this.#supervisorRow();
    if (JSON.stringify(supervisor) !== this.#publishedSupervisor) this.server?.publish({ supervisor });
    this.#publishedSupervisor = JSON.stringify(supervisor);

    const changes = [...this.#stale].flatMap((name) => this.#changesOf(name) ?? []);
    this.#stale.clear();
    for (const each of changes) this.server?.publish(each);
    if (changes.some(({ tasks }) => tasks?.length)) this.#refreshIfWatched();
  }

  #changesOf(instance: string): Changes | undefined {
    const supervised = this.instanceSet.byName.get(instance);
    const before = this.#published.get(instance);
    const rows = supervised?.instance.taskRows() ?? [];
    const now = new Map(rows.map((row) => [row.id, JSON.stringify(row)]));
    const goneTasks = [...(before?.tasks.keys() ?? [])].filter((id) => !now.has(id)).map((id) => ({ instance, id }));
    if (!supervised) return this.#published.delete(instance) ? { goneInstances: [instance], goneTasks } : undefined;

    const row = supervised.row();
    this.#published.set(instance, { row: JSON.stringify(row), tasks: now });
    const instances = JSON.stringify(row) === before?.row ? [] : [row];
    const tasks = rows.filter(({ id }) => now.get(id) !== before?.tasks.get(id));
    return instances.length + tasks.length + goneTasks.length > 0 ? { instances, tasks, goneTasks } : undefined;
  }

  #supervisorRow(): Snapshot['supervisor'] {
    return {
      pid: process.pid,
      version: manifest.version,
      startedAt: this.#startedAt,
      draining: this.instanceSet.host.draining,
      notice: [this.notice, this.instanceSet.configError].filter(Boolean).join(' ') || undefined,
    };
  }
}
