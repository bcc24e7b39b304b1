// Retargeting and merging a task's pull request.
import { Refusal } from '../../text/errors.ts';
import type { MergeMethod } from '../../workflow/task.ts';
import type { Pulls } from '../tracker.ts';
import { hasStatus } from './failure.ts';
import { pullPaths } from './pull-activity.ts';
import type { Repository } from './repository.ts';
import { Pull } from './shapes.ts';

const REFUSED = [400, 403, 405, 409, 422];

export class ForgePulls implements Pulls {
  readonly #repo: Repository;

  constructor(repo: Repository) {
    this.#repo = repo;
  }

  methods(base: string): Promise<MergeMethod[]> {
    return this.#repo.forge.mergeMethods(this.#repo, base);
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
      return await this.#write(id, this.#repo.forge.merge(this.#repo, pull, sha, method));
    } catch (error) {
      // A request that was sent again finds the first one's merge in its way.
      if ((await this.#repo.client.get(path, Pull)).merged_at) return 'merged';
      throw error;
    }
  }

  async #write<T>(id: string, writing: Promise<T>): Promise<T> {
    try {
      return await writing;
    } catch (error) {
      throw hasStatus(error, ...REFUSED)
        ? new Refusal(`${this.#repo.forge.api.name} refused: ${error.complaint || error.message}`)
        : error;
    } finally {
      this.expire(id);
    }
  }
}
