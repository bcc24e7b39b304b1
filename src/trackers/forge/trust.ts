import * as z from 'zod';
import { MINUTE } from '../../text/time.ts';
import type { Cache } from './cache.ts';
import type { ForgeClient } from './client.ts';
import type { Forge } from './forge.ts';
import type { User } from './shapes.ts';

const ANSWER_LASTS = 10 * MINUTE;
/** For more people than this, the list of those with write access is cheaper than a question about each. */
const CROWD = 10;
/** These are asked about even so, since a token may not be shown everyone in that list. */
const NEWEST_OF_A_CROWD = 3;

interface Said {
  user?: User;
  created_at?: string;
}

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
    return (await this.among([{ user }], readAt)).length > 0;
  }

  /** The last answer, however old, with no request. */
  wasLastTrusted(user: User): boolean {
    return this.#isGiven(user) || (this.#stored.answers[keyOf(user?.login ?? '')]?.writes ?? false);
  }

  /** A bot is trusted only by name. */
  isNamed(user: User): boolean {
    return this.#named.includes(user?.login.toLowerCase() ?? '');
  }

  /** `items` are oldest first. */
  async among<T extends Said>(items: T[], readAt = Date.now()): Promise<T[]> {
    const { answers } = this.#stored;
    const unknown = new Map<string, T>();
    for (const item of items.toReversed()) {
      const { user } = item;
      if (!user || this.#isGiven(user) || unknown.has(user.login)) continue;
      if ((answers[keyOf(user.login)]?.at ?? 0) <= readAt - ANSWER_LASTS) unknown.set(user.login, item);
    }
    if (unknown.size > 0) await this.#learn(unknown).finally(() => this.#cache.write('trust', this.#stored));
    return items.filter(({ user }) => this.wasLastTrusted(user));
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

  /** Takes each login with its last words, the newest first. */
  async #learn(unknown: Map<string, Said>): Promise<void> {
    const { answers } = this.#stored;
    const ask = (login: string) => this.#forge.mayWrite(this.#client, this.#repo, login);
    const all = [...unknown];
    const crowd = all.length > CROWD ? all.splice(NEWEST_OF_A_CROWD) : [];
    for (const [login] of all) answers[keyOf(login)] = { writes: await ask(login), at: Date.now() };
    if (crowd.length === 0) return;

    const listed = await this.#forge.writers?.(this.#client, this.#repo, crowd.length);
    const writers = listed && new Set(listed.map(keyOf));
    for (const [login, { created_at: saidAt = '' }] of crowd) {
      const known = answers[keyOf(login)];
      // Asking again about each stranger who has said nothing since would use up the token.
      if (!writers && known?.writes === false && Date.parse(saidAt) < known.at) continue;
      if (!writers) this.#client.budget.keepReserve(false);
      answers[keyOf(login)] = { writes: writers?.has(keyOf(login)) ?? (await ask(login)), at: Date.now() };
    }
  }

  #isGiven(user: User): boolean {
    return this.isSelf(user) || this.isNamed(user);
  }

  get #stored(): z.infer<typeof Stored> {
    this.#loaded ??= this.#cache.read('trust', Stored) ?? Stored.parse({});
    return this.#loaded;
  }
}

function keyOf(login: string): string {
  return `@${login.toLowerCase()}`;
}
