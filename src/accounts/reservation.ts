// A person who waits at a terminal goes ahead of every queued task.
import { setTimeout as sleep } from 'node:timers/promises';
import { accountKey } from '../config/agent-config.ts';
import type { InstanceContext } from '../instances/context.ts';
import { isoTime, SECOND } from '../text/time.ts';
import type { AgentKind } from '../workflow/agent-result.ts';
import { type AccountLease, leaseAccount } from './availability.ts';

/** It runs out by itself, since the person may give up with Ctrl-C. */
const RESERVED_FOR = 10 * SECOND;
const POLL_MS = 200;

export interface Reservation {
  /** `waiting` hears once who is in the way. */
  take(waiting: (holder: string) => void): Promise<AccountLease>;
  end(): Promise<void>;
}

export async function reserve(
  context: InstanceContext,
  kind: AgentKind,
  account: string,
  task: string,
): Promise<Reservation> {
  const [store, key] = [await context.accounts(), accountKey(kind, account)];
  const until = (time?: number) =>
    store.update(key, (health) => ({ ...health, wantedUntil: time ? isoTime(time) : undefined }));
  await until(Date.now() + RESERVED_FOR);
  let renewal: Promise<unknown> = Promise.resolve();
  const timer = setInterval(() => {
    renewal = until(Date.now() + RESERVED_FOR).catch(() => {});
  }, RESERVED_FOR / 3);
  return {
    async take(waiting) {
      for (let tries = 0; ; tries++) {
        const lease = await leaseAccount(context, kind, account, task);
        if (lease) return lease;
        const holder = tries === 0 && (await store.holder(key));
        if (holder) waiting(`${holder.instance} ${holder.task}`);
        await sleep(POLL_MS);
      }
    },
    async end() {
      clearInterval(timer);
      await renewal;
      await until();
    },
  };
}
