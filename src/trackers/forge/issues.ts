import * as z from 'zod';
import { fingerprint } from '../../text/fingerprint.ts';
import { HOUR, MINUTE, SECOND } from '../../text/time.ts';
import type { Cache } from './cache.ts';
import type { ForgeClient } from './client.ts';
import { hasStatus } from './failure.ts';
import type { Forge } from './forge.ts';
import { stateOf } from './labels.ts';
import { contentOf, Issue } from './shapes.ts';

/** Deletions and transfers leave no trace in a list of changes. */
const RESYNC_AFTER = HOUR;

/** A list that still disagrees with an issue after this long is not lagging. */
export const LONGEST_LAG = MINUTE;

const IssueList = z.array(Issue);

const Known = z.object({
  issue: Issue,
  /** Set while this version comes from a direct read or from our own write, which the list may not show yet. */
  aheadUntil: z.number().optional(),
});

const Listing = z.object({
  etag: z.string().optional(),
  /** The latest update that a list has shown. */
  newest: z.number().default(0),
  syncedAt: z.number().default(0),
  known: z.record(z.string(), Known).default({}),
  /** For each issue and pull request that was listed, a value that changes when it does. */
  marks: z.record(z.string(), z.string()).default({}),
});
type Listing = z.infer<typeof Listing>;

/** How far the list of changes has been read. */
export type Cursor = Pick<Listing, 'etag' | 'newest'>;

export interface Changes {
  listed: Issue[];
  /** Whether every open issue is among them. */
  isComplete: boolean;
  cursor: Cursor;
}

export function isTask(issue: Issue): boolean {
  return issue.state === 'open' && !issue.pull_request && stateOf(issue.labels) !== undefined;
}

export function markOf({
  updated_at,
  state,
  comments,
  labels,
}: Pick<Issue, 'updated_at' | 'state' | 'comments' | 'labels'>): string {
  return fingerprint(updated_at, state, comments, labels);
}

/** The repository's tasks, kept up to date by one request for whatever changed last. */
export class Issues {
  /** Grows whenever anything that is known changes. */
  revision = 0;
  readonly #forge: Forge;
  readonly #client: ForgeClient;
  readonly #repo: string;
  readonly #path: string;
  readonly #cache: Cache;
  #loaded?: Listing;

  constructor(forge: Forge, client: ForgeClient, repo: string, cache: Cache) {
    this.#forge = forge;
    this.#client = client;
    this.#repo = repo;
    this.#path = `/repos/${repo}/issues`;
    this.#cache = cache;
  }

  async list(): Promise<Issue[]> {
    const listing = this.#listing;
    const resync = !listing.syncedAt || (Date.now() - listing.syncedAt > RESYNC_AFTER && this.tasks().length > 0);
    const changes = await this.#forge.changes(this.#client, this.#repo, listing, resync);
    if (!changes) return this.tasks();
    await this.#merge(changes.listed, changes.isComplete);
    Object.assign(listing, changes.cursor);
    this.#save();
    return this.tasks();
  }

  /** The issue as it is this moment; nothing if it was deleted or transferred. */
  async read(number: number): Promise<Issue | undefined> {
    const issue = await this.#fetch(number);
    const before = this.#listing.known[number];
    if (issue && before && updated(issue) < updated(before.issue) - SECOND) return before.issue;
    if (issue) this.#listing.known[number] = { issue, aheadUntil: Math.max(updated(issue), before?.aheadUntil ?? 0) };
    else delete this.#listing.known[number];
    this.revision++;
    if (!issue || !before || contentOf(issue) !== contentOf(before.issue)) this.#save();
    return issue;
  }

  known(number: number): Issue | undefined {
    return this.#listing.known[number]?.issue;
  }

  /** Takes in what one of our own writes, made at the forge's time `at`, has turned the issue into. */
  wrote(issue: Issue, at: number): void {
    this.#listing.known[issue.number] = { issue, aheadUntil: Math.max(at, updated(issue)) };
    this.#save();
  }

  mark(number: number): string {
    return this.#listing.marks[number] ?? '';
  }

  expectMark(number: number, mark: string): void {
    this.#listing.marks[number] = mark;
    this.#save();
  }

  async #merge(listed: Issue[], isComplete: boolean): Promise<void> {
    const listing = this.#listing;
    const unsure = new Set(isComplete ? this.tasks().map(({ number }) => number) : []);
    if (isComplete) this.#forgetFinished();
    for (const issue of listed) {
      const { number } = issue;
      listing.marks[number] = markOf(issue);
      unsure.delete(number);
      const before = listing.known[number];
      if (before && mayLag(issue, before)) unsure.add(number);
      else if (isTask(issue)) listing.known[number] = { issue, aheadUntil: before?.aheadUntil };
      else delete listing.known[number];
    }
    for (const number of unsure) await this.read(number);
    if (isComplete) listing.syncedAt = Date.now();
  }

  #forgetFinished(): void {
    const listing = this.#listing;
    listing.marks = {};
    for (const { issue, aheadUntil = 0 } of Object.values(listing.known)) {
      if (!isTask(issue) && aheadUntil < listing.newest - LONGEST_LAG) delete listing.known[issue.number];
    }
  }

  async #fetch(number: number): Promise<Issue | undefined> {
    try {
      const issue = await this.#client.get(`${this.#path}/${number}`, Issue);
      return issue.number === number ? issue : undefined;
    } catch (error) {
      if (!hasStatus(error, 404, 410)) throw error;
      // A token that lost the repository gets the same answer for every issue. This throws if that is the cause.
      await this.#client.get(`${this.#path}?${this.#client.api.page.parameter}=1`, IssueList);
      return undefined;
    }
  }

  tasks(): Issue[] {
    return Object.values(this.#listing.known).flatMap(({ issue }) => (isTask(issue) ? [issue] : []));
  }

  get #listing(): Listing {
    this.#loaded ??= this.#cache.read('issues', Listing) ?? Listing.parse({});
    return this.#loaded;
  }

  #save(): void {
    this.revision++;
    this.#cache.write('issues', this.#listing);
  }
}

/** Whether the list differs from what we know in a way that lag could explain. Labels lag even beside a new timestamp. */
function mayLag(listed: Issue, { issue, aheadUntil = 0 }: z.infer<typeof Known>): boolean {
  if (contentOf(listed) === contentOf(issue)) return false;
  const doubt = stateOf(listed.labels) === stateOf(issue.labels) ? 0 : LONGEST_LAG;
  return updated(listed) < updated(issue) || updated(listed) <= aheadUntil + doubt;
}

export function updated(issue: Issue): number {
  return Date.parse(issue.updated_at);
}
