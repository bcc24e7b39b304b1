import * as z from 'zod';
import { MINUTE } from '../../text/time.ts';
import type { History } from '../../workflow/history.ts';
import type { Cache } from './cache.ts';
import type { ForgeClient } from './client.ts';
import { Answer, Reads } from './reads.ts';
import { Comment } from './shapes.ts';

/** Who is trusted may change with no trace in these notes. */
const LONGEST_KEPT = 5 * MINUTE;

const Stored = z.object({
  answers: z.record(z.string(), Answer).default({}),
  /** The version of the issue that the remembered comments and events belong to. */
  seen: z.object({ content: z.string(), asOf: z.number(), readAt: z.number() }).optional(),
  /** Our own new and edited comments, until the forge's list shows them. */
  written: z.array(z.object({ comment: Comment, at: z.number(), edited: z.boolean() })).default([]),
  /** When each write was sent that may or may not have landed. Noted before sending, so that it outlives a crash. */
  doubts: z.record(z.string(), z.number()).default({}),
  /** The addresses of our comments on the pull request, by their keys, since the forge may not list them yet. */
  postedOnPull: z.record(z.string(), z.string()).default({}),
  /** Fingerprints of the titles that ccloop last gave the pull request. */
  pullTitles: z.array(z.string()).default([]),
  /** The issues that it builds on. Their notes are kept for as long as these are. */
  parents: z.array(z.number()).default([]),
  /** The text as first seen in this generation, and whether an outsider has edited it since it was approved. */
  approval: z.object({ life: z.string(), first: z.string(), checked: z.string(), edited: z.boolean() }).optional(),
});

/** What is remembered about one task. Whoever changes `data` calls `changed`; `save` then writes it. */
export class Notes {
  readonly data: z.infer<typeof Stored>;
  readonly reads: Reads;
  readonly #name: string;
  readonly #cache: Cache;
  #isDirty = false;
  #revision = 0;
  #kept?: { history: History; basis: string; until: number };

  constructor(name: string, cache: Cache, client: ForgeClient, lagMs: number) {
    this.#name = name;
    this.#cache = cache;
    this.data = cache.read(name, Stored) ?? Stored.parse({});
    this.reads = new Reads(client, this.data.answers, lagMs, () => this.changed());
  }

  changed(): void {
    this.#isDirty = true;
    this.#revision++;
    this.reads.nextDueAt = Number.POSITIVE_INFINITY;
  }

  /**
   * Works a history out again only if the list of issues or these notes have changed, or a read is due: most of an idle tick would
   * go to that. One with a lease is never kept, since time alone changes it.
   */
  async history(listRevision: number, derive: () => Promise<History>): Promise<History> {
    const basis = `${listRevision} ${this.#revision}`;
    const kept = this.#kept;
    if (kept?.basis === basis && Date.now() < kept.until && this.reads.mayWait(this.reads.nextDueAt))
      return kept.history;
    this.reads.nextDueAt = Number.POSITIVE_INFINITY;
    const history = await derive();
    this.#kept = history.lease ? undefined : { history, basis, until: Date.now() + LONGEST_KEPT };
    return history;
  }

  save(): void {
    if (this.#isDirty) this.#cache.write(this.#name, this.data);
    this.#isDirty = false;
  }
}
