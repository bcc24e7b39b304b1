import * as z from 'zod';
import { MINUTE } from '../../text/time.ts';
import type { Cache } from './cache.ts';
import type { ForgeClient } from './client.ts';
import type { Forge } from './forge.ts';
import type { User } from './shapes.ts';

const ANSWER_LASTS = 10 * MINUTE;

const Stored = z.object({
  /** The token's own login, learnt from what it posted. */
  self: z.string().optional(),
  answers: z.record(z.string(), z.object({ writes: z.boolean(), at: z.number() })).default({}),
});

/** Trusted means write access, `TRUSTED_USERS`, or ccloop's own login. `author_association` proves none of these. */
export class Trust {
  readonly #forge: Forge;
  readonly #client: ForgeClient;
  readonly #repo: string;
  readonly #cache: Cache;
  readonly #named: string[];
  #loaded?: z.infer<typeof Stored>;

  constructor(forge: Forge, client: ForgeClient, repo: string, cache: Cache, named: string[]) {
    this.#forge = forge;
    this.#client = client;
    this.#repo = repo;
    this.#cache = cache;
    this.#named = named.map((login) => login.replace(/^@/, '').toLowerCase());
  }

  /** `readAt` is when the user's words were read. An answer from about that time serves, however long ago it was. */
  async has(user: User, readAt = Date.now()): Promise<boolean> {
    if (!user) return false;
    const login = user.login.toLowerCase();
    const { self, answers } = this.#stored;
    if (login === self || this.#named.includes(login)) return true;
    const known = answers[`@${login}`];
    if (known && known.at > readAt - ANSWER_LASTS) return known.writes;

    const writes = await this.#forge.mayWrite(this.#client, this.#repo, user.login);
    answers[`@${login}`] = { writes, at: Date.now() };
    this.#cache.write('trust', this.#stored);
    return writes;
  }

  /** A bot is trusted only by name. */
  isNamed(user: User): boolean {
    return this.#named.includes(user?.login.toLowerCase() ?? '');
  }

  async among<T extends { user?: User }>(items: T[], readAt?: number): Promise<T[]> {
    const trusted: T[] = [];
    for (const item of items) if (await this.has(item.user, readAt)) trusted.push(item);
    return trusted;
  }

  isSelf(user: User): boolean {
    return this.#stored.self !== undefined && user?.login.toLowerCase() === this.#stored.self;
  }

  learnSelf(user: User): void {
    const login = user?.login.toLowerCase();
    if (!login || login === this.#stored.self) return;
    this.#stored.self = login;
    this.#cache.write('trust', this.#stored);
  }

  get #stored(): z.infer<typeof Stored> {
    this.#loaded ??= this.#cache.read('trust', Stored) ?? Stored.parse({});
    return this.#loaded;
  }
}
