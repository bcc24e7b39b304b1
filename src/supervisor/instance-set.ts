import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import type { AccountStoreAddress } from '../accounts/store.ts';
import { MACHINE_OPTIONS } from '../config/options.ts';
import { configPath, entriesOf, type GlobalConfig, readRegistry } from '../config/registry.ts';
import type { LogLine } from '../overview/rows.ts';
import type { Environment } from '../processes/spawn.ts';
import { expandTilde } from '../storage/home.ts';
import { messageOf, Refusal } from '../text/errors.ts';
import type { Journal } from './journal.ts';
import { PathWatcher, type Watch } from './path-watcher.ts';
import { Scheduler } from './scheduler.ts';
import { SharedHost } from './shared-host.ts';
import { SupervisedInstance } from './supervised-instance.ts';

export interface InstanceListener {
  /** That instance's rows may differ; with no name, the supervisor's own row may. */
  changed(instance?: string): void;
  log(line: LogLine): void;
}

/** The instances that `config.json` names, kept in step with that file. */
export class InstanceSet {
  readonly byName = new Map<string, SupervisedInstance>();
  readonly host: SharedHost;
  /** A bad edit of `config.json`, while the last good one stays in force. */
  configError?: string;
  #config: GlobalConfig;
  readonly #journal: Journal;
  readonly #listener: InstanceListener;
  readonly #scheduler = new Scheduler();
  readonly #watcher: PathWatcher;
  readonly #configFile: Watch;

  /** Throws if `config.json` is bad. Nothing runs until the first `reload`. */
  constructor(env: Environment, journal: Journal, listener: InstanceListener) {
    this.#config = readRegistry(env);
    this.#journal = journal;
    this.#listener = listener;
    this.host = new SharedHost({ env, instances: this.byName, config: () => this.#config, ...listener });
    this.#watcher = new PathWatcher((error) =>
      journal.warn(`Cannot watch a folder, so edits there apply at the next tick: ${messageOf(error)}`),
    );
    this.#configFile = this.#watcher.watch(() => this.reload());
  }

  reload(): void {
    const [before, errorBefore] = [this.#config, this.configError];
    const path = configPath(this.host.env);
    this.#configFile.set([path]);
    try {
      if (this.byName.size > 0 && !existsSync(path)) throw new Error(`${path} is gone. Put it back.`);
      this.#config = readRegistry(this.host.env);
      this.configError = undefined;
    } catch (error) {
      this.configError = `${messageOf(error)} Until then its last good settings stay in force.`;
      if (this.configError !== errorBefore) this.#journal.error(this.configError);
    }
    if (!isDeepStrictEqual(before, this.#config)) this.#journal.info('Applied the changes to config.json.');
    this.#matchConfig();
    this.host.fairQueue.look();
    this.#listener.changed();
  }

  require(name: string): SupervisedInstance {
    // `ccloop init && ccloop add` may be here before the watcher is.
    if (!this.byName.has(name)) this.reload();
    const supervised = this.byName.get(name);
    if (!supervised)
      throw new Refusal(`The supervisor has no instance named "${name}". ${this.configError ?? ''}`.trim());
    return supervised;
  }

  /** Every account that is registered or in use, with the stores where its lease is kept. */
  storeAddresses(): Map<string, [AccountStoreAddress, ...AccountStoreAddress[]]> {
    const accounts = new Map<string, [AccountStoreAddress, ...AccountStoreAddress[]]>();
    for (const { instance } of this.byName.values()) {
      for (const { key, address } of instance.accountsInUse()) {
        const addresses = accounts.get(key);
        if (!addresses) accounts.set(key, [address]);
        else if (!addresses.some((known) => isDeepStrictEqual(known, address))) addresses.push(address);
      }
    }
    const dir = expandTilde(MACHINE_OPTIONS.CLAUDE_ACCOUNT_LOCK_DIR.default, this.host.env);
    for (const name of Object.keys(this.#config.accounts)) {
      if (!accounts.has(name)) accounts.set(name, [{ dir }]);
    }
    return accounts;
  }

  /** Starts nothing more, and resolves when every run has ended and is published, as far as that can be done now. */
  async drain(): Promise<void> {
    this.host.draining = true;
    this.#listener.changed();
    await Promise.all(
      [...this.byName.values()].map(async ({ instance, tickTimer }) => {
        await tickTimer.settled();
        await instance.idle();
      }),
    );
  }

  async close(): Promise<void> {
    this.#configFile.close();
    // The watcher goes first: taking its folders away one by one would take time quadratic in their number.
    await Promise.allSettled([
      this.#watcher.close(),
      ...[...this.byName.values()].map((supervised) => supervised.close()),
    ]);
    await this.host.close();
  }

  #matchConfig(): void {
    for (const [name, supervised] of this.byName) {
      if (this.#config.instances[name]?.stateDir === supervised.instance.stateDir) continue;
      this.byName.delete(name);
      supervised.close().catch((error) => this.#journal.warn(`Closing ${name} failed: ${messageOf(error)}`));
      this.#listener.changed(name);
    }
    for (const entry of entriesOf(this.#config)) {
      if (this.byName.has(entry.name)) continue;
      this.byName.set(entry.name, new SupervisedInstance(entry, this.host, this.#scheduler, this.#watcher));
      this.#listener.changed(entry.name);
    }
  }
}
