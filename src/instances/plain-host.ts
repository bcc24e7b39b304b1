import { type AccountStoreAddress, type Accounts, openAccounts } from '../accounts/store.ts';
import type { GlobalConfig } from '../config/registry.ts';
import type { LogLine } from '../overview/rows.ts';
import type { Environment } from '../processes/spawn.ts';
import type { OpenTracker, TrackerRow } from '../trackers/row.ts';
import type { Host } from './host.ts';

/** The host of a lone command: one instance, so there is nobody to take turns with and nobody to wake. */
export class PlainHost implements Host {
  readonly setUpsAhead = new Set<string>();
  readonly #openers = new Map<TrackerRow, Promise<OpenTracker>>();
  readonly #stores = new Map<string, Promise<Accounts>>();

  constructor(
    readonly env: Environment,
    readonly config: () => GlobalConfig,
    readonly log: (line: LogLine) => void,
  ) {}

  trackerOpener(row: TrackerRow): Promise<OpenTracker> {
    return openOnce(this.#openers, row, () => row.connect());
  }

  accounts(address: AccountStoreAddress): Promise<Accounts> {
    return openOnce(this.#stores, addressKey(address), () => openAccounts(address, this.env));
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

/** What fails to open is forgotten, so that the next call tries again. */
function openOnce<Key, T>(opened: Map<Key, Promise<T>>, key: Key, open: () => Promise<T>): Promise<T> {
  const known = opened.get(key);
  if (known) return known;
  const opening = open();
  opened.set(key, opening);
  opening.catch(() => opened.delete(key));
  return opening;
}
