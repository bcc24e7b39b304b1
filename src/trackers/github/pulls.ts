// Retargeting and merging a task's pull request.
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { Refusal } from '../../text/errors.ts';
import { doubling, MINUTE, SECOND } from '../../text/time.ts';
import { MERGE_METHODS, type MergeMethod } from '../../workflow/task.ts';
import type { Pulls } from '../tracker.ts';
import { PAGE_SIZE } from './client.ts';
import { hasStatus, unless } from './failure.ts';
import { pullPaths } from './pull-activity.ts';
import type { Repository } from './repository.ts';
import { Pull } from './shapes.ts';

const LONGEST_MERGE = 5 * MINUTE;
const REFUSED = [400, 403, 405, 409, 422];

/** A token that may not push is shown none of these. */
const Settings = z
  .object({ allow_merge_commit: z.boolean(), allow_squash_merge: z.boolean(), allow_rebase_merge: z.boolean() })
  .partial();
const Rule = z.object({
  type: z.string(),
  parameters: z.object({ allowed_merge_methods: z.array(z.string()).optional() }).nullish(),
});
const Merge = z.object({
  status: z.string(),
  details: z.object({ message: z.string().optional(), uuid: z.string().optional() }).optional(),
});

export class GitHubPulls implements Pulls {
  readonly #repo: Repository;

  constructor(repo: Repository) {
    this.#repo = repo;
  }

  async methods(base: string): Promise<MergeMethod[]> {
    const { client, path } = this.#repo;
    const settings = await client.get(path, Settings);
    const rulesPath = `${path}/rules/branches/${encodeURIComponent(base)}?per_page=${PAGE_SIZE}`;
    const rules = (await unless([403, 404], client.all(rulesPath, Rule))) ?? [];
    const allowed = {
      merge: settings.allow_merge_commit !== false && !rules.some(({ type }) => type === 'required_linear_history'),
      squash: settings.allow_squash_merge !== false,
      rebase: settings.allow_rebase_merge !== false,
    };
    return MERGE_METHODS.filter(
      (method) =>
        allowed[method] && rules.every((rule) => rule.parameters?.allowed_merge_methods?.includes(method) ?? true),
    );
  }

  expire(id: string): void {
    const notes = this.#repo.notes(Number(id));
    notes.reads.expire((path) => /\/(?:pulls|commits|actions)\//.test(path));
    notes.save();
  }

  async retarget(id: string, pull: number, base: string): Promise<void> {
    const path = pullPaths(this.#repo, pull).pull;
    await this.#write(id, this.#repo.client.send({ method: 'PATCH', path, body: { base } }, Pull));
  }

  async merge(id: string, pull: number, sha: string, method: MergeMethod): Promise<'merged' | 'queued'> {
    const path = pullPaths(this.#repo, pull).pull;
    try {
      return await this.#write(id, this.#merge(path, { sha, merge_method: method }));
    } catch (error) {
      // A request that was sent again finds the first one's merge in its way.
      if ((await this.#repo.client.get(path, Pull)).merged_at) return 'merged';
      throw error;
    }
  }

  async #merge(pullPath: string, body: object): Promise<'merged' | 'queued'> {
    const { client } = this.#repo;
    const path = `${pullPath}/merge-async`;
    let merge = (await unless([404], client.send({ method: 'PUT', path, body }, Merge)))?.data;
    // An older GitHub Enterprise has only the route that merges at once.
    if (!merge) await client.send({ method: 'PUT', path: `${pullPath}/merge`, body }, z.unknown());

    const uuid = merge?.details?.uuid ?? '';
    const giveUpAt = Date.now() + LONGEST_MERGE;
    for (let polls = 1; merge?.status === 'pending'; polls++) {
      if (Date.now() > giveUpAt) throw new Error('GitHub has not finished the merge. Look at it there.');
      await sleep(doubling(50, polls, 2 * SECOND));
      merge = await client.get(`${path}/${encodeURIComponent(uuid)}`, Merge);
    }
    if (!merge || merge.status === 'merged') return 'merged';
    if (merge.status === 'enqueued') return 'queued';
    throw new Refusal(`GitHub refused: ${merge.details?.message ?? merge.status}`);
  }

  async #write<T>(id: string, writing: Promise<T>): Promise<T> {
    try {
      return await writing;
    } catch (error) {
      throw hasStatus(error, ...REFUSED) ? new Refusal(`GitHub refused: ${error.complaint || error.message}`) : error;
    } finally {
      this.expire(id);
    }
  }
}
