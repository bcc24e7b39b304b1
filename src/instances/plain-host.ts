import { type AccountStoreAddress, type Accounts, openAccounts } from '../accounts/store.ts';
import type { GlobalConfig } from '../config/registry.ts';
import type { Environment } from '../processes/spawn.ts';
import { Budgets } from '../trackers/github/budget.ts';
import type { LogLine } from '../workflow/overview.ts';
import type { Host } from './host.ts';

/** The host of a lone command: one instance, so there is nobody to take turns with and nobody to wake. */
export class PlainHost implements Host {
  readonly budgets = new Budgets();
  readonly #stores = new Map<string, Promise<Accounts>>();

  constructor(
    readonly env: Environment,
    readonly config: () => GlobalConfig,
    readonly log: (line: LogLine) => void,
  ) {}

  accounts(place: AccountStoreAddress): Promise<Accounts> {
    const key = addressKey(place);
    let store = this.#stores.get(key);
    if (!store) {
      store = openAccounts(place, this.env);
      this.#stores.set(key, store);
      store.catch(() => this.#stores.delete(key));
    }
    return store;
  }

  refusal(_instance: string): string | undefined {
    return undefined;
  }

  overflow(): string | undefined {
    return undefined;
  }

  mayTake(_instance: string, _account: string): boolean {
    return true;
  }

  freed(_instance: string): void {}
  wake(_instance: string): void {}
  changed(_instance: string): void {}

  async close(): Promise<void> {
    await Promise.allSettled([...this.#stores.values()].map(async (store) => (await store).close()));
  }
}

export function addressKey({ dir, url }: AccountStoreAddress): string {
  return url ?? dir;
}
