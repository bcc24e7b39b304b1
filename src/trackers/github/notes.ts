import * as z from 'zod';
import type { Cache } from './cache.ts';
import type { GitHubClient } from './client.ts';
import { Answer, Reads } from './reads.ts';
import { Comment } from './shapes.ts';

const Stored = z.object({
  answers: z.record(z.string(), Answer).default({}),
  /** The version of the issue that the remembered comments and events belong to. */
  seen: z.object({ content: z.string(), asOf: z.number(), readAt: z.number() }).optional(),
  /** Our own new and edited comments, until GitHub's list shows them. */
  written: z.array(z.object({ comment: Comment, at: z.number(), edited: z.boolean() })).default([]),
  /** When each write was sent that may or may not have landed. Noted before sending, so that it outlives a crash. */
  doubts: z.record(z.string(), z.number()).default({}),
  /** The text as first seen in this life, and whether an outsider has edited it since it was approved. */
  approval: z.object({ life: z.string(), first: z.string(), checked: z.string(), edited: z.boolean() }).optional(),
});

/** What is remembered about one task. Whoever changes `data` calls `changed`; `save` then writes it. */
export class Notes {
  readonly data: z.infer<typeof Stored>;
  readonly reads: Reads;
  readonly #name: string;
  readonly #cache: Cache;
  #isDirty = false;

  constructor(name: string, cache: Cache, client: GitHubClient, lagMs: number) {
    this.#name = name;
    this.#cache = cache;
    this.data = cache.read(name, Stored) ?? Stored.parse({});
    this.reads = new Reads(client, this.data.answers, lagMs, () => this.changed());
  }

  changed(): void {
    this.#isDirty = true;
  }

  save(): void {
    if (this.#isDirty) this.#cache.write(this.#name, this.data);
    this.#isDirty = false;
  }
}
