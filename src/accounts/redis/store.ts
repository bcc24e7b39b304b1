import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { Environment } from '../../processes/spawn.ts';
import { isoTime } from '../../text/time.ts';
import { AccountHealth, HEALTHY } from '../health.ts';
import type { AccountHolder, Accounts, AccountUser, Lease } from '../store.ts';
import { renewedLease } from './renewed-lease.ts';
import { RedisServer } from './server.ts';

const Holder = z.object({ instance: z.string(), task: z.string(), since: z.string() });

/** The accounts of several machines. None can see another's processes, so here a lease expires unless it is renewed. */
export class RedisAccounts implements Accounts {
  readonly #server: RedisServer;
  readonly #url: string;
  readonly #leaseMs: number;
  readonly #env: Environment;

  constructor(url: string, leaseMs: number, env: Environment) {
    this.#server = new RedisServer(url);
    this.#url = url;
    this.#leaseMs = leaseMs;
    this.#env = env;
  }

  async acquire(account: string, { instance, task }: AccountUser): Promise<Lease | undefined> {
    const key = `ccloop:lease:${account}`;
    const value = JSON.stringify({ v: 1, instance, task, since: isoTime(Date.now()), token: randomUUID() });
    if (!(await this.#server.create(key, value, this.#leaseMs))) return undefined;
    return renewedLease({ url: this.#url, key, value, leaseMs: this.#leaseMs }, this.#env);
  }

  async holder(account: string): Promise<AccountHolder | undefined> {
    const key = `ccloop:lease:${account}`;
    return decode(key, await this.#server.get(key), Holder);
  }

  async health(account: string): Promise<AccountHealth> {
    const key = `ccloop:health:${account}`;
    return decode(key, await this.#server.get(key), AccountHealth) ?? HEALTHY;
  }

  async update(account: string, change: (health: AccountHealth) => AccountHealth): Promise<AccountHealth> {
    const key = `ccloop:health:${account}`;
    for (;;) {
      const before = await this.#server.get(key);
      const health = change(decode(key, before, AccountHealth) ?? HEALTHY);
      if (await this.#server.run('replace', key, before ?? '', JSON.stringify({ v: 1, ...health }))) return health;
    }
  }

  async close(): Promise<void> {
    this.#server.close();
  }
}

function decode<T>(key: string, text: string | undefined, schema: z.ZodType<T>): T | undefined {
  try {
    return text === undefined ? undefined : schema.parse(JSON.parse(text));
  } catch {
    throw new Error(`The key ${key} on the account lock server holds something that ccloop cannot read. Delete it.`);
  }
}
