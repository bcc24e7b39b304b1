import type { ProcessIdentity } from '../processes/identity.ts';
import type { Environment } from '../processes/spawn.ts';
import { SECOND } from '../text/time.ts';
import { FileAccounts } from './file-store.ts';
import type { AccountHealth } from './health.ts';

/** Where leases and health are kept: in a folder for one machine, or at a Redis URL for several. */
export interface AccountStoreAddress {
  dir: string;
  url?: string;
  /** How long a lease at the URL lasts without a renewal. */
  leaseMs?: number;
}

export interface AccountUser {
  instance: string;
  task: string;
}

export interface AccountHolder extends AccountUser {
  since: string;
}

export interface LeaseRunner {
  identity: ProcessIdentity;
  tag: string;
  /** A file to make before ending it for a lost lease, so that its watcher knows why it ended. */
  lossMark?: string;
}

/** An account's name is any text. */
export interface Accounts {
  /** Nothing if the account is in use. The lease lasts while this process does, until it is released or handed on. */
  acquire(account: string, user: AccountUser): Promise<Lease | undefined>;
  holder(account: string): Promise<AccountHolder | undefined>;
  health(account: string): Promise<AccountHealth>;
  /** Atomic across processes. `change` may be called more than once. */
  update(account: string, change: (health: AccountHealth) => AccountHealth): Promise<AccountHealth>;
  close(): Promise<void>;
}

export interface Lease {
  /**
   * From now on the lease also lasts as long as the runner, whatever becomes of this process. It may be handed on again,
   * so that nobody takes the account between two starts of one run.
   */
  handTo(runner: LeaseRunner): Promise<void>;
  /** Gives up this process's part in the lease. A runner that still lives keeps it. */
  release(): Promise<void>;
}

export async function openAccounts(address: AccountStoreAddress, env: Environment): Promise<Accounts> {
  const { dir, url, leaseMs = 60 * SECOND } = address;
  if (!url) return new FileAccounts(dir);
  const { RedisAccounts } = await import('./redis/store.ts');
  return new RedisAccounts(url, leaseMs, env);
}
