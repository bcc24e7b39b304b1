import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { backUpAndClean } from './backups/back-up-and-clean.ts';
import type { Backup } from './backups/manifest.ts';
import { statIn } from './contents.ts';
import { type Git, local } from './git.ts';
import { ignorePaths } from './git-dir.ts';
import { keepRefs } from './keep.ts';
import { type Mirror, workRef } from './mirror.ts';
import type { Notes } from './notes.ts';
import { type Kept, readStatus, type Status } from './status.ts';
import { updateSubmodules } from './submodules.ts';

/** Files that ccloop itself asks the user to keep in a checkout. */
export const SETTINGS_FILES = ['.ccloop-policy.env', '.ai-dispatcher-policy.env', '.claude-account'];
const KEPT: Kept = { tracked: [], untracked: SETTINGS_FILES };

/** A lock file may also be a living git's: a person's editor's, or one that the last supervisor started. */
const LOCK_PATIENCE_MS = 1000;

const IN_THE_WAY = /untracked working tree files would be overwritten by checkout:\n((?:\t.+\n)+)/;

export interface Reason {
  /** The backup's id, if one is needed. */
  id: string;
  cause: string;
}

interface Parts {
  task: string;
  stateDir: string;
  /** Confined to the task's folder. */
  git: Git;
  mirror: Mirror;
  notes: Notes;
}

/** One task's folder and repository, at a time when no agent runs in it. */
export class Checkout {
  readonly task: string;
  readonly stateDir: string;
  readonly git: Git;
  readonly mirror: Mirror;
  readonly notes: Notes;

  constructor({ task, stateDir, git, mirror, notes }: Parts) {
    this.task = task;
    this.stateDir = stateDir;
    this.git = git;
    this.mirror = mirror;
    this.notes = notes;
  }

  get dir(): string {
    return this.git.dir;
  }

  exists(): boolean {
    return existsSync(this.dir) && !this.notes.read().unfinished;
  }

  status(): Promise<Status> {
    return readStatus(this.git, KEPT);
  }

  /** Backs up and removes what is not committed, or with `base` all that came after that commit. */
  async backUpAndClean(reason: Reason, options: { base?: string; status?: Status } = {}): Promise<Backup | undefined> {
    const label = { id: reason.id, cause: reason.cause, task: this.task };
    const backup = await backUpAndClean(this.git, { stateDir: this.stateDir, label, kept: KEPT, ...options });
    if (backup) await this.updateSubmodules();
    return backup;
  }

  /** For work that changes files and, if cut short, leaves no sign of that in git. The folder is then tidied before its next use. */
  async changing<T>(work: () => Promise<T>): Promise<T> {
    this.notes.amend({ isChanging: true });
    const result = await work();
    this.notes.amend({ isChanging: undefined });
    return result;
  }

  /** For a backup that no run asked for. */
  reason(cause: string): Reason {
    return { id: `${new Date().toISOString().replace(/[-:.]/g, '')}-${this.task}`, cause };
  }

  /** The paths that ccloop or the setup command put here, and that are nobody's work. */
  givenFiles(): string[] {
    const { copied = [], unignored = [] } = this.notes.read();
    return [...copied, ...unignored];
  }

  ignoreGivenFiles(): void {
    const given = this.givenFiles();
    if (given.length > 0) ignorePaths(this.dir, this.mirror, given);
  }

  /** Ignored files that stand where the commit has its own go into a backup. */
  async switchTo(...target: string[]): Promise<void> {
    const args = ['checkout', '--quiet', '--no-overwrite-ignore', ...target, '--'];
    const finished = await this.git.attempt(args);
    if (finished.ok) return;
    const listed = IN_THE_WAY.exec(finished.stderr)?.[1]?.match(/(?<=\t).+/g) ?? [];
    const untracked = listed.filter((path) => statIn(this.dir, path));
    const status = { ...(await this.status()), edits: [], untracked };
    const backup = await this.backUpAndClean(this.reason('ignored files that a commit now tracks'), { status });
    if (!backup) throw this.git.failure(args, finished);
    return this.switchTo(...target);
  }

  updateSubmodules(): Promise<void> {
    return updateSubmodules(this.git, this.mirror, this.notes.read().position?.base ?? '');
  }

  /** Copies its commits into the mirror, and gives HEAD. */
  async keep(branch: string | undefined): Promise<string> {
    const refs = await keepRefs(this.mirror, this.git, this.task);
    const [head, tip] = [refs.get('HEAD'), branch && refs.get(local(branch))];
    if (!head) throw new Error(`The commits in ${this.dir} could not be copied.`);
    if (branch && tip) await this.mirror.set(workRef(branch), tip);
    return head;
  }

  /** Removes the lock files of a git that was killed with its agent. */
  async unlock(branch?: string): Promise<void> {
    const names = ['index', 'HEAD', 'packed-refs', ...(branch ? [local(branch)] : [])];
    const locks = (): string[] => names.map((name) => `.git/${name}.lock`).filter((path) => statIn(this.dir, path));
    const giveUpAt = performance.now() + LOCK_PATIENCE_MS;
    while (locks().length > 0 && performance.now() < giveUpAt) await sleep(50);
    for (const lock of locks()) rmSync(join(this.dir, lock), { recursive: true, force: true });
  }

  /** Gives a commit a branch of its own, so that it is kept with the others. */
  async rescue(commit: string): Promise<void> {
    await this.git.run(['update-ref', local(`ccloop/rescued/${commit.slice(0, 8)}`), commit]);
  }
}
