import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { frequentLifeCheck, isAlive, ProcessIdentity } from '../../processes/identity.ts';
import { evict } from './evict.ts';
import { RedisServer } from './server.ts';

const LeaseEntry = z.object({ url: z.string(), key: z.string(), value: z.string(), leaseMs: z.number() });
export type LeaseEntry = z.infer<typeof LeaseEntry>;

/** Whom the lease is kept for: it lasts while either lives. */
const Holders = z.object({
  parent: ProcessIdentity.optional(),
  runner: z.object({ identity: ProcessIdentity, tag: z.string(), lossMark: z.string().optional() }).optional(),
});
export type Holders = z.infer<typeof Holders>;

export const RenewalRequest = z.object({ entry: LeaseEntry, holders: Holders });

const WATCH_MS = 100;

/**
 * Renews one lease. Its length is cut in sixths: a renewal is due after one; after four without any the runner gets
 * SIGTERM, and after five SIGKILL, which leaves one to spare.
 */
export class LeaseRenewer {
  readonly #entry: LeaseEntry;
  readonly #server: RedisServer;
  readonly #sixth: number;
  readonly #lives = frequentLifeCheck();
  #holders: Holders;
  #renewedAt = performance.now();
  #over = false;

  constructor(entry: LeaseEntry, holders: Holders) {
    this.#entry = entry;
    this.#holders = holders;
    this.#server = new RedisServer(entry.url);
    this.#sixth = entry.leaseMs / 6;
  }

  /** Whether the lease is in force for them. If none of them lives, it is free by the time this returns. */
  async keepFor(holders: Holders): Promise<boolean> {
    this.#holders = holders;
    if (this.#isNeeded(isAlive)) return this.#renew();
    await this.#free();
    return false;
  }

  /** Returns when the lease is over, and the runner with it. */
  async watch(): Promise<void> {
    let triedAt = performance.now();
    while (!this.#over && this.#isNeeded() && performance.now() - this.#renewedAt < 4 * this.#sixth) {
      if (performance.now() - triedAt >= this.#sixth) {
        triedAt = performance.now();
        // Not awaited: a server that hangs must not hold up the deadline.
        void this.#renew();
      }
      await sleep(WATCH_MS);
    }
    this.#over = true;
    await evict(this.#holders.runner, this.#sixth);
    await this.#free();
  }

  #isNeeded(lives = this.#lives): boolean {
    const { parent, runner } = this.#holders;
    return [parent, runner?.identity].some((identity) => identity && lives(identity));
  }

  async #renew(): Promise<boolean> {
    if (this.#over) return false;
    const { key, value, leaseMs } = this.#entry;
    const sentAt = performance.now();
    const ours = await this.#server.run('renew', key, value, String(leaseMs)).catch(() => undefined);
    if (ours) this.#renewedAt = Math.max(this.#renewedAt, sentAt);
    if (ours === false) this.#over = true;
    return ours === true && !this.#over;
  }

  async #free(): Promise<void> {
    this.#over = true;
    // With the server away, the lease runs out by itself.
    await this.#server.run('free', this.#entry.key, this.#entry.value).catch(() => {});
  }
}
