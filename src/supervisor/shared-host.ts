import { accountConfig } from '../accounts/account-config.ts';
import { FairQueue } from '../accounts/fair-queue.ts';
import { readAccountRow } from '../accounts/rows.ts';
import type { AccountStoreAddress } from '../accounts/store.ts';
import type { GlobalConfig } from '../config/registry.ts';
import type { TickResult } from '../instances/instance.ts';
import { addressKey, PlainHost } from '../instances/plain-host.ts';
import type { AccountRow, LogLine } from '../overview/rows.ts';
import type { Environment } from '../processes/spawn.ts';
import { counted } from '../text/words.ts';
import type { Priority } from '../workflow/task.ts';
import type { SupervisedInstance } from './supervised-instance.ts';

export interface SharedHostOptions {
  env: Environment;
  instances: ReadonlyMap<string, SupervisedInstance>;
  config(): GlobalConfig;
  changed(instance: string): void;
  log(line: LogLine): void;
}

const MACHINE = 'machine';

/** The host of all the supervisor's instances. It shares out the accounts and the machine in turns. */
export class SharedHost extends PlainHost {
  draining = false;
  readonly #options: SharedHostOptions;
  /** The accounts that were ever waited for. Two stores may each have an account of one name. */
  readonly #wanted = new Map<string, { name: string; address: AccountStoreAddress }>();
  readonly fairQueue = new FairQueue({
    isFree: (resource) => this.#isFree(resource),
    wake: async (instance) => this.#options.instances.get(instance)?.tickTimer.wake(),
  });

  constructor(options: SharedHostOptions) {
    super(options.env, options.config, options.log);
    this.#options = options;
  }

  override refusal(instance: string, priority?: Priority): string | undefined {
    if (this.draining) return 'the supervisor is draining';
    if (this.#isFull()) return this.#atLimit();
    return this.fairQueue.mayTake(instance, MACHINE, priority)
      ? undefined
      : 'waits its turn for a place on the machine (maxRuns)';
  }

  override overflow(): string | undefined {
    return this.liveAgents() > this.config().maxRuns ? this.#atLimit() : undefined;
  }

  override mayTake(instance: string, account: string, priority?: Priority): boolean {
    const address = this.#addressOf(instance);
    return !address || this.fairQueue.mayTake(instance, keyOf(address, account), priority);
  }

  override freed(instance: string): void {
    this.fairQueue.look();
    this.changed(instance);
  }

  override wake(instance: string): void {
    void this.#options.instances.get(instance)?.tickTimer.wake();
  }

  override changed(instance: string): void {
    this.#options.changed(instance);
  }

  /** Queues the instance for whatever its tick had to go without. */
  ticked(instance: string, { waitsFor, waitsForMachine, waitsForSlot, priority, started }: TickResult): void {
    const wants = waitsForMachine ? [MACHINE] : [];
    for (const name of waitsFor) {
      const address = this.#addressOf(instance);
      if (!address) continue;
      wants.push(keyOf(address, name));
      this.#wanted.set(keyOf(address, name), { name, address });
    }
    this.fairQueue.report(instance, this.draining ? [] : wants, started > 0, priority);
    const willWant = (resource: string) => this.#hasJustFreed(instance, resource);
    this.fairQueue.expect(instance, waitsForSlot && !this.draining ? { willWant, priority } : undefined);
  }

  async accountRow(name: string, address: AccountStoreAddress): Promise<AccountRow> {
    const row = await readAccountRow(name, this.accounts(address), accountConfig(this.config(), name));
    return { ...row, waiting: this.fairQueue.waitingFor(keyOf(address, name)) };
  }

  liveAgents(): number {
    let live = 0;
    for (const supervised of this.#options.instances.values()) live += supervised.liveAgents;
    return live;
  }

  override close(): Promise<void> {
    this.fairQueue.close();
    return super.close();
  }

  /** Whether a free resource is one that a run of this instance had, which is not published yet. */
  #hasJustFreed(name: string, resource: string): boolean {
    const instance = this.#options.instances.get(name)?.instance;
    if (!instance) return false;
    // Its tick follows the end of its last run at once.
    if (instance.unfinished === 0) return true;
    if (resource === MACHINE) return instance.liveAgents < instance.unfinished;
    return instance.accountsOfRuns().includes(this.#wanted.get(resource)?.name ?? '');
  }

  #atLimit(): string {
    return `the machine is at its limit of ${counted(this.config().maxRuns, 'run')} (maxRuns)`;
  }

  #isFull(): boolean {
    return this.liveAgents() >= this.config().maxRuns;
  }

  async #isFree(resource: string): Promise<boolean> {
    const account = this.#wanted.get(resource);
    return account ? (await this.accountRow(account.name, account.address)).state === 'free' : !this.#isFull();
  }

  #addressOf(instance: string): AccountStoreAddress | undefined {
    return this.#options.instances.get(instance)?.instance.accountsInUse()[0]?.address;
  }
}

function keyOf(address: AccountStoreAddress, account: string): string {
  return `${addressKey(address)}\n${account}`;
}
