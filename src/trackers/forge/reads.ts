import * as z from 'zod';
import { fingerprint } from '../../text/fingerprint.ts';
import { nextPollAt } from '../../text/time.ts';
import type { ForgeClient } from './client.ts';
import { hasStatus } from './failure.ts';

const Page = z.object({ etag: z.string().optional(), next: z.string().optional(), data: z.unknown() });
type Page = z.infer<typeof Page>;

export const Answer = z.object({
  /** None, if the forge refused. */
  pages: z.array(Page),
  stamp: z.string().optional(),
  askedAt: z.number(),
  changedAt: z.number(),
  quietUntil: z.number().optional(),
});
type Answer = z.infer<typeof Answer>;

export interface Freshness {
  /** The answer is asked for again when this changes. */
  stamp?: string;
  /** `settle`: once more after the forge's lag, for what changed within the same second. `age`: ever less often. */
  again?: 'now' | 'settle' | 'age';
  /** The statuses that mean "there is none", and are remembered like any answer. */
  absent?: number[];
}

/** Remembered GET requests: free while they are fresh, and conditional after that. */
export class Reads {
  /** When the first of the answers that were given from memory will have to be asked for again. */
  nextDueAt = Number.POSITIVE_INFINITY;
  /** Set while an answer that is due only by its age is given from memory. */
  withoutPolling?: { isDue: boolean };
  readonly #client: ForgeClient;
  readonly #answers: Record<string, Answer>;
  readonly #lagMs: number;
  readonly #changed: () => void;

  constructor(client: ForgeClient, answers: Record<string, Answer>, lagMs: number, changed: () => void) {
    this.#client = client;
    this.#answers = answers;
    this.#lagMs = lagMs;
    this.#changed = changed;
  }

  async list<T>(path: string, item: z.ZodType<T>, freshness: Freshness): Promise<T[]> {
    return (await this.pages(path, z.array(item), freshness)).flat();
  }

  /** The list as it was last read, with no request. */
  remembered<T>(path: string, item: z.ZodType<T>): T[] {
    return z.array(item).safeParse(dataOf(this.#answers[path]?.pages ?? []).flat()).data ?? [];
  }

  async pages<T>(path: string, schema: z.ZodType<T>, freshness: Freshness): Promise<T[]> {
    const before = this.#answers[path];
    const remembered = before && z.array(schema).safeParse(dataOf(before.pages)).data;
    const dueAt = remembered ? this.#dueAt(before, freshness) : 0;
    if (remembered && dueAt > 0 && this.mayWait(dueAt)) {
      this.nextDueAt = Math.min(this.nextDueAt, dueAt);
      return remembered;
    }

    if (remembered && dueAt > 0 && freshness.again === 'age') this.#client.budget.keepReserve(false);
    const askedAt = Date.now();
    const pages = await this.#fetch(path, schema, remembered ? before.pages : []).catch((error: unknown) => {
      if (hasStatus(error, ...(freshness.absent ?? []))) return [];
      throw error;
    });
    const { stamp } = freshness;
    const isSame = before && before.stamp === stamp && fingerprint(dataOf(before.pages)) === fingerprint(dataOf(pages));
    this.#answers[path] = { pages, stamp, askedAt, changedAt: isSame ? before.changedAt : askedAt };
    this.#changed();
    return z.array(schema).parse(dataOf(pages));
  }

  /** Whether what is to be polled at this time can be given from memory now. */
  mayWait(dueAt: number): boolean {
    if (Date.now() < dueAt) return true;
    if (this.withoutPolling) this.withoutPolling.isDue = true;
    return this.withoutPolling !== undefined;
  }

  /** Takes in an answer that is known without asking. Polling for it starts after the forge's lag. */
  seed(path: string, data: unknown, stamp?: string): void {
    const now = Date.now();
    this.#answers[path] = { pages: [{ data }], stamp, askedAt: now, changedAt: now, quietUntil: now + this.#lagMs };
    this.#changed();
  }

  /** The next read of each path that `isExpired` picks asks again, conditionally. */
  expire(isExpired: (path: string) => boolean): void {
    for (const [path, answer] of Object.entries(this.#answers)) if (isExpired(path)) answer.stamp = 'expired';
    this.#changed();
  }

  forget(path: string): void {
    delete this.#answers[path];
    this.#changed();
  }

  #dueAt({ stamp, askedAt, changedAt, quietUntil = 0 }: Answer, freshness: Freshness): number {
    if (freshness.again === 'now' || freshness.stamp !== stamp) return 0;
    if (freshness.again === 'settle' && askedAt < changedAt + this.#lagMs) return changedAt + this.#lagMs;
    if (freshness.again !== 'age') return Number.POSITIVE_INFINITY;
    return Math.max(quietUntil, nextPollAt({ askedAt, changedAt }));
  }

  async #fetch(path: string, schema: z.ZodType, before: Page[]): Promise<Page[]> {
    const pages: Page[] = [];
    for (let url: string | undefined = path; url; url = pages.at(-1)?.next) {
      const old = before[pages.length];
      // A full last page stays the same when another begins after it, and only a whole reply links to that one.
      const isFullAndLast = !old?.next && Array.isArray(old?.data) && old.data.length >= this.#client.api.page.size;
      const reply = await this.#client.getChanged(url, schema, isFullAndLast ? undefined : old?.etag);
      const page = reply ?? old;
      if (!page)
        throw new Error(`${this.#client.api.name} answered 304 to ${path}, which was not asked conditionally.`);
      pages.push({ etag: page.etag, next: page.next, data: page.data });
    }
    return pages;
  }
}

function dataOf(pages: Page[]): unknown[] {
  return pages.map(({ data }) => data);
}
