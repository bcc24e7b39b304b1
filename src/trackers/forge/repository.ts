import { join } from 'node:path';
import { fingerprint } from '../../text/fingerprint.ts';
import { Cache } from './cache.ts';
import { type ClientOptions, ForgeClient } from './client.ts';
import type { Forge } from './forge.ts';
import { Issues } from './issues.ts';
import { Notes } from './notes.ts';
import { Trust } from './trust.ts';

export interface RepositoryOptions extends ClientOptions {
  forge: Forge;
  repo: string;
  worker: string;
  cacheDir: string;
  trustedUsers: string[];
  filter: (text: string) => string;
  /** For a dry run: nothing is written to the cache. */
  readOnly?: boolean;
  /** In place of the forge's own. */
  lagMs?: number;
}

/** One worker's access to one repository: what every part of the tracker works with. */
export class Repository {
  readonly forge: Forge;
  readonly name: string;
  readonly path: string;
  readonly worker: string;
  readonly filter: (text: string) => string;
  readonly lagMs: number;
  readonly client: ForgeClient;
  readonly issues: Issues;
  readonly trust: Trust;
  readonly #cache: Cache;
  readonly #notes = new Map<string, Notes>();

  constructor(options: RepositoryOptions) {
    const { forge, repo, apiUrl, token } = options;
    this.forge = forge;
    this.name = repo;
    this.path = `/repos/${repo}`;
    this.worker = options.worker;
    this.filter = options.filter;
    this.lagMs = options.lagMs ?? forge.lagMs;
    this.client = new ForgeClient(forge.api, options);
    const dir = join(options.cacheDir, forge.api.name.toLowerCase());
    const [ofRepository, ofToken] = [fingerprint(apiUrl, repo), fingerprint(apiUrl, repo, token)];
    // Issues are the same whoever reads them. Only what is known of trust, ccloop's own login above all, goes with the token.
    this.#cache = new Cache(dir, [ofRepository, ofToken], options.readOnly ?? false);
    const trustCache = new Cache(dir, [ofToken], options.readOnly ?? false);
    this.issues = new Issues(forge, this.client, repo, this.#cache);
    this.trust = new Trust(forge, this.client, repo, trustCache, options.trustedUsers);
  }

  /** `new` stands for issues that are being created. */
  notes(issue: number | 'new'): Notes {
    const name = `issue-${issue}`;
    const notes = this.#notes.get(name) ?? new Notes(name, this.#cache, this.client, this.lagMs);
    this.#notes.set(name, notes);
    return notes;
  }

  /** Drops the notes on whatever is no longer a task. */
  keepNotesOf(issues: number[]): void {
    const kept = new Set(issues.map((number) => `issue-${number}`));
    const names = new Set([...this.#cache.names(), ...this.#notes.keys()]);
    for (const number of issues.filter((one) => names.has(`issue-${one}`))) {
      for (const parent of this.notes(number).data.parents) kept.add(`issue-${parent}`);
    }
    for (const name of names) {
      if (!/^issue-\d+$/.test(name) || kept.has(name)) continue;
      this.#notes.delete(name);
      this.#cache.remove(name);
    }
  }
}
