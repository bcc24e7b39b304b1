import { existsSync, realpathSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import * as z from 'zod';
import { isAlive, ProcessIdentity, self } from '../locks/identity.ts';
import { withMutex } from '../locks/mutex.ts';
import { readStored, writeStored } from '../storage/stored.ts';
import { type Checkouts, SETTINGS_FILES } from './checkouts.ts';
import type { Git } from './git.ts';
import type { Repository } from './repository.ts';
import { type Kept, readStatus, type Status } from './status.ts';
import { updateSubmodules } from './submodules.ts';

const Lock = z.object({
  stateDir: z.string(),
  task: z.string(),
  process: ProcessIdentity,
  /** Where the user was. With this the lock outlives its process, as the agent and its unsaved work do. */
  original: z.object({ head: z.string(), branch: z.string().optional() }).optional(),
});
type Lock = z.infer<typeof Lock>;

/** The user's own checkout, lent to one task at a time. */
export class Workdir implements Checkouts {
  readonly kept: Kept;
  readonly #git: Git;
  readonly #stateDir: string;
  readonly #path: string;

  constructor(repo: Repository, stateDir: string, ownFolders: readonly string[]) {
    const inside = [stateDir, ...ownFolders].filter(existsSync).map((dir) => relative(repo.git.dir, realpathSync(dir)));
    this.kept = { tracked: SETTINGS_FILES, untracked: [...SETTINGS_FILES, ...inside] };
    this.#git = repo.git;
    this.#stateDir = stateDir;
    this.#path = join(repo.gitDir, 'ccloop', 'workdir.json');
  }

  gitOf(): Git {
    return this.#git;
  }

  exists(): boolean {
    return true;
  }

  belongsTo(task: string): boolean {
    return this.#lockOf(task)?.original !== undefined;
  }

  occupied(task: string): string | undefined {
    const lock = readStored(this.#path, Lock);
    if (!lock || this.#lockOf(task)) return undefined;
    const use = `${this.#git.dir} is in use for task ${lock.task} of ${lock.stateDir}`;
    if (isAlive(lock.process)) return use;
    return lock.original && `${use}, which is not running; run that instance, or if it is gone delete ${this.#path}`;
  }

  async reserve(task: string): Promise<void> {
    await withMutex(`${this.#path}.mutex`, () => {
      const occupied = this.occupied(task);
      if (occupied) throw new Error(occupied);
      writeStored(this.#path, { ...this.#lockOf(task), stateDir: this.#stateDir, task, process: self() });
    });
  }

  async enter(task: string): Promise<string> {
    const lock = this.#lockOf(task);
    if (lock?.original) return lock.original.head;
    const { head, branch, edits } = await readStatus(this.#git, this.kept);
    if (edits.length > 0)
      throw new Error(`${this.#git.dir} has been edited since the task was claimed. Commit or undo that.`);
    writeStored(this.#path, { ...lock, original: { head, branch } });
    return head;
  }

  async leave(task: string, status?: Status): Promise<void> {
    const lock = this.#lockOf(task);
    if (!lock) return;
    const { original } = lock;
    if (original && !(original.branch && original.branch === status?.branch)) {
      const stays =
        original.branch && (await this.#git.holds(['show-ref', '--quiet', `refs/heads/${original.branch}`]));
      const target = stays && original.branch ? [original.branch] : ['--detach', original.head];
      await this.#git.run(['checkout', '--quiet', '--no-overwrite-ignore', ...target, '--']);
      await updateSubmodules(this.#git);
    }
    rmSync(this.#path);
  }

  forsake(task: string): void {
    if (this.#lockOf(task)) rmSync(this.#path);
  }

  /** The branch that the user was on, while a task has the checkout. */
  originalBranch(): string | undefined {
    return readStored(this.#path, Lock)?.original?.branch;
  }

  #lockOf(task: string): Lock | undefined {
    const lock = readStored(this.#path, Lock);
    return lock?.stateDir === this.#stateDir && lock.task === task ? lock : undefined;
  }
}
