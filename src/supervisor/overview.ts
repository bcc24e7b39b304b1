import manifest from '../../package.json' with { type: 'json' };
import { isoTime, SECOND } from '../text/time.ts';
import type { AccountRow } from '../workflow/overview.ts';
import { byUrgency } from '../workflow/task-rows.ts';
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
    readonly fleet: InstanceSet,
    readonly notice?: string,
  ) {}

  snapshot(): Snapshot {
    this.#publish();
    const members = [...this.fleet.members].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, member]) => member);
    return {
      supervisor: this.#supervisorRow(),
      instances: members.map((member) => member.row()),
      accounts: this.#accounts,
      tasks: members.flatMap((member) => member.instance.taskRows()).sort(byUrgency),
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
    const places = [...this.fleet.storeAddresses()].sort(([a], [b]) => (a < b ? -1 : 1));
    const accounts = await Promise.all(places.map(([name, [place]]) => this.fleet.host.accountRow(name, place)));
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
    const member = this.fleet.members.get(instance);
    const before = this.#published.get(instance);
    const rows = member?.instance.taskRows() ?? [];
    const now = new Map(rows.map((row) => [row.id, JSON.stringify(row)]));
    const goneTasks = [...(before?.tasks.keys() ?? [])].filter((id) => !now.has(id)).map((id) => ({ instance, id }));
    if (!member) return this.#published.delete(instance) ? { goneInstances: [instance], goneTasks } : undefined;

    const row = member.row();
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
      draining: this.fleet.host.draining,
      notice: [this.notice, this.fleet.configError].filter(Boolean).join(' ') || undefined,
    };
  }
}
