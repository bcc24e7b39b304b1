import { existsSync, mkdirSync, realpathSync, renameSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { type Checkouts, SETTINGS_FILES } from './checkouts.ts';
import type { Git } from './git.ts';
import type { Notes } from './notes.ts';
import type { Repository } from './repository.ts';
import type { Status } from './status.ts';
import { updateSubmodules } from './submodules.ts';

/** A worktree for each task, under the state dir. */
export class Worktrees implements Checkouts {
  readonly kept = { tracked: [], untracked: SETTINGS_FILES };
  readonly #repo: Repository;
  readonly #root: string;
  readonly #notes: Notes;

  constructor(repo: Repository, stateDir: string, notes: Notes) {
    this.#repo = repo;
    this.#root = join(stateDir, 'workspaces');
    this.#notes = notes;
  }

  gitOf(task: string): Git {
    return this.#repo.git.at(join(this.#root, task));
  }

  exists(task: string): boolean {
    return existsSync(this.gitOf(task).dir) && !this.#notes.read(task).unfinished;
  }

  belongsTo(task: string): boolean {
    return this.exists(task);
  }

  occupied(): undefined {}

  async reserve(task: string, base: string): Promise<void> {
    if (this.exists(task)) return;
    const commit = await this.#repo.startOf(base);
    this.#notes.amend(task, { unfinished: true, setUp: false, opened: undefined });
    await addWorktree(this.#repo, this.gitOf(task).dir, commit);
    this.#notes.amend(task, { unfinished: undefined });
  }

  forsake(): void {}

  async enter(): Promise<undefined> {}

  async leave(task: string, status?: Status): Promise<void> {
    if (status?.branch) await this.gitOf(task).run(['update-ref', '--no-deref', 'HEAD', status.head]);
  }
}

/** Replaces whatever is at `dir`, which must hold nobody's work. */
export async function addWorktree(repo: Repository, dir: string, commit: string): Promise<void> {
  await removeWorktree(repo, dir);
  mkdirSync(dirname(dir), { recursive: true });
  // Forced twice, git takes over the record of a worktree that was deleted by hand or never finished.
  await repo.alone(() => repo.git.run(['worktree', 'add', '-f', '-f', '--no-checkout', '--detach', dir, commit]));
  const git = repo.git.at(dir);
  await git.run(['reset', '--quiet', '--hard']);
  await updateSubmodules(git);
}

/** Only for a throw-away checkout, or a worktree that has just been swept. */
export async function removeWorktree(repo: Repository, dir: string): Promise<void> {
  if (!existsSync(dir)) return;
  const registered = realpathSync(dir);
  // Renamed first, since a half-deleted worktree would look like one with tracked changes.
  const doomed = join(dirname(dir), `.deleted-${basename(dir)}`);
  await rm(doomed, { recursive: true, force: true });
  await repo.alone(async () => {
    renameSync(dir, doomed);
    // This fails for a folder that git never came to know, and then there is no record to remove.
    await repo.git.attempt(['worktree', 'remove', '-f', '-f', registered]);
  });
  await rm(doomed, { recursive: true });
}
