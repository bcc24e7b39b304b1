import { createHash } from 'node:crypto';
import { accessSync, constants, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Held, holderOf, tryClaim } from '../locks/claims.ts';
import { withMutex } from '../locks/mutex.ts';
import { isAlive, type ProcessIdentity, self } from '../processes/identity.ts';
import { readStored, writeStored } from '../storage/stored.ts';
import { AccountHealth, HEALTHY } from './health.ts';
import type { AccountHolder, Accounts, AccountUser, Lease } from './store.ts';

/** The accounts of one machine: a folder each, with its lease as a numbered claim and its health as a file. */
export class FileAccounts implements Accounts {
  readonly #dir: string;

  constructor(dir: string) {
    requireWritable(dir);
    this.#dir = dir;
  }

  async acquire(account: string, { instance, task }: AccountUser): Promise<Lease | undefined> {
    const held = await tryClaim(this.#path(account, 'lease'), { instance, task });
    return held && leaseOf(held);
  }

  async holder(account: string): Promise<AccountHolder | undefined> {
    const holder = holderOf(this.#path(account, 'lease'));
    return holder && { instance: holder.about.instance ?? '', task: holder.about.task ?? '', since: holder.since };
  }

  async health(account: string): Promise<AccountHealth> {
    return readStored(this.#path(account, 'health.json'), AccountHealth) ?? HEALTHY;
  }

  update(account: string, change: (health: AccountHealth) => AccountHealth): Promise<AccountHealth> {
    return withMutex(this.#path(account, 'mutex'), async () => {
      const health = change(await this.health(account));
      writeStored(this.#path(account, 'health.json'), health);
      return health;
    });
  }

  async close(): Promise<void> {}

  /** The hash keeps apart names that differ only in case, or in characters that a file name cannot hold. */
  #path(account: string, name: string): string {
    const readable = account.replace(/[^\w@-]+/g, '_').slice(0, 60);
    const hash = createHash('sha256').update(account).digest('hex').slice(0, 12);
    return join(this.#dir, `${readable}.${hash}`, name);
  }
}

/** The folder is made when it is first needed, so until then its nearest ancestor counts. */
function requireWritable(dir: string): void {
  let nearest = dir;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  try {
    accessSync(`${nearest}/`, constants.W_OK);
  } catch {
    throw new Error(
      `Account locks cannot be kept in ${dir}. Set CLAUDE_ACCOUNT_LOCK_DIR to a folder that you can write to.`,
    );
  }
}

function leaseOf(held: Held): Lease {
  let runner: ProcessIdentity | undefined;
  let kept = true;
  return {
    async handTo({ identity }) {
      await held.handTo(identity, self());
      runner = identity;
      kept = true;
    },
    async release() {
      if (!runner || !isAlive(runner)) await held.release();
      else if (kept) await held.handTo(runner);
      kept = false;
    },
  };
}
