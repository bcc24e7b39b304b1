import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Checkouts } from './checkouts.ts';
import type { Git } from './git.ts';
import type { Backup } from './manifest.ts';
import { local, type Repository } from './repository.ts';
import { readStatus, type Status } from './status.ts';
import { sweep } from './sweep.ts';

/** A lock file may also be a living git's: the user's editor's, or one that the last supervisor started. */
const LOCK_PATIENCE_MS = 1000;

export interface Reason {
  /** The backup's id, if one is needed. */
  id: string;
  cause: string;
}

/** One task's checkout, at a time when no agent runs in it. */
export class Bench {
  readonly repo: Repository;
  readonly checkouts: Checkouts;
  readonly stateDir: string;
  readonly task: string;
  readonly git: Git;

  constructor(repo: Repository, checkouts: Checkouts, stateDir: string, task: string) {
    this.repo = repo;
    this.checkouts = checkouts;
    this.stateDir = stateDir;
    this.task = task;
    this.git = checkouts.gitOf(task);
  }

  status(): Promise<Status> {
    return readStatus(this.git, this.checkouts.kept);
  }

  sweep(reason: Reason, options: { base?: string; status?: Status } = {}): Promise<Backup | undefined> {
    const { stateDir, task, checkouts } = this;
    return sweep(this.git, {
      stateDir,
      label: { id: reason.id, cause: reason.cause, task },
      kept: checkouts.kept,
      ...options,
    });
  }

  /** For a backup that no run asked for. */
  reason(cause: string): Reason {
    return { id: `${new Date().toISOString().replace(/[-:.]/g, '')}-${this.task}`, cause };
  }

  checkout(...args: string[]): Promise<string> {
    return this.git.run(['checkout', '--quiet', '--no-overwrite-ignore', ...args, '--']);
  }

  /** For commands that make commits. */
  async signed() {
    return { env: await this.repo.identity() };
  }

  /** Removes the lock files of a git that was killed with its agent. */
  async unlock(branch?: string): Promise<void> {
    const locks = ['index.lock', 'HEAD.lock'].map((name) => join(this.repo.gitDirOf(this.git.dir), name));
    if (branch) locks.push(join(this.repo.commonDir, `${local(branch)}.lock`));
    const giveUpAt = performance.now() + LOCK_PATIENCE_MS;
    while (locks.some((lock) => existsSync(lock)) && performance.now() < giveUpAt) await sleep(50);
    for (const lock of locks) rmSync(lock, { force: true });
  }

  /** The git command, if any, that stopped half-way and waits for --continue. */
  unfinished(): 'rebase' | 'am' | 'cherry-pick' | 'revert' | 'merge' | undefined {
    const has = (name: string) => existsSync(join(this.repo.gitDirOf(this.git.dir), name));
    if (has('rebase-apply/applying')) return 'am';
    if (has('rebase-merge') || has('rebase-apply')) return 'rebase';
    if (has('CHERRY_PICK_HEAD') || has('sequencer')) return 'cherry-pick';
    if (has('REVERT_HEAD')) return 'revert';
    return has('MERGE_HEAD') ? 'merge' : undefined;
  }

  /** Keeps a commit that no branch has from git's garbage collection, on a branch that a person can find. */
  async rescue(commit: string): Promise<void> {
    if (await this.git.line(['for-each-ref', '--count=1', '--contains', commit, 'refs/heads', 'refs/remotes'])) return;
    await this.git.run(['update-ref', local(`ccloop/rescued/${this.task}-${commit.slice(0, 8)}`), commit]);
  }
}
