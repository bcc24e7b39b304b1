import { basename, join } from 'node:path';
import type { Environment } from '../processes/spawn.ts';
import type { Access } from '../sandbox/access.ts';
import { listFolder } from '../storage/files.ts';
import { messageOf, Refusal } from '../workflow/errors.ts';
import { Bench, type Reason } from './bench.ts';
import { DefaultBranch } from './default-branch.ts';
import { commitLeftovers } from './leftovers.ts';
import { type Backup, findBackup } from './manifest.ts';
import { Notes } from './notes.ts';
import { commitsBetween, diffOf, freeBranchOf, lentBranch, readFileAt } from './queries.ts';
import { fetchBranches, missingLfs, type PushResult, pushCommit } from './remote.ts';
import { Repository } from './repository.ts';
import { deliverSynced, type Strategy, type Synced, syncWithBase } from './sync.ts';
import { type Transplant, transplant } from './transplant.ts';
import * as visit from './visit.ts';
import { withhold } from './withhold.ts';
import { Workdir } from './workdir.ts';
import { addWorktree, removeWorktree, Worktrees } from './worktrees.ts';

export interface WorkspaceOptions {
  workdir: string;
  stateDir: string;
  mode: 'worktree' | 'checkout';
  /** None for a board: all stays local. */
  remote: 'origin' | undefined;
  env: Environment;
  /** Folders besides the state dir that may lie in the workdir and are never leftovers, such as a board. */
  ownFolders?: readonly string[];
}

/** An instance's git. Only `fetch`, `sync` and the pushes use the network; the rest work from the last fetch. */
export class Workspace {
  readonly env: Environment;
  readonly #options: WorkspaceOptions;
  readonly #notes: Notes;
  readonly #defaultBranch: DefaultBranch;
  #repository?: Repository;

  constructor(options: WorkspaceOptions) {
    this.env = options.env;
    this.#options = options;
    this.#notes = new Notes(options.stateDir);
    this.#defaultBranch = new DefaultBranch(options.stateDir);
  }

  inMode(mode = this.#options.mode): Workspace {
    return mode === this.#options.mode ? this : new Workspace({ ...this.#options, mode });
  }

  /** What a program that works in this task's folder, or this throw-away one, must be able to touch. */
  accessTo(dir: string): Access {
    const privateDir = join(this.#options.stateDir, 'workspaces', '.private', basename(dir));
    return { write: [dir, this.#repository?.commonDir ?? dir], read: [], privateDir };
  }

  async gitEnv(): Promise<Environment> {
    return (await this.#repo()).identity();
  }

  async fetch(): Promise<void> {
    const repo = await this.#repo();
    await Promise.all([this.#defaultBranch.ask(repo), fetchBranches(repo)]);
  }

  async defaultBranch(): Promise<string> {
    const repo = await this.#repo();
    const branch = (await this.#defaultBranch.known(repo)) ?? (await this.#defaultBranch.ask(repo));
    if (branch) return branch;
    throw new Error(`The default branch of ${this.#options.workdir} cannot be told. Set BASE_BRANCH.`);
  }

  async readOnDefaultBranch(path: string): Promise<string | undefined> {
    const repo = await this.#repo();
    const branch = await this.#defaultBranch.known(repo);
    return branch && readFileAt(repo, branch, path);
  }

  /** Why the task may not be claimed. Writes nothing. */
  async obstacle(task: string): Promise<string | undefined> {
    const bench = await this.#bench(task);
    const { checkouts, repo } = bench;
    const occupied = checkouts.occupied(task);
    if (occupied) return occupied;
    const lfs = await missingLfs(repo);
    if (lfs) return lfs;
    const broken = (error: unknown): string => {
      if (this.#options.mode === 'checkout') throw error;
      return `${messageOf(error)}; save what you need from that folder, then delete it`;
    };
    const unsaved = checkouts.exists(task)
      ? await bench.status().then((status) => visit.unsavedWork(bench, status), broken)
      : undefined;
    return unsaved ?? (repo.remote ? undefined : lentBranch(bench));
  }

  async prepare(task: string, base: string): Promise<{ dir: string; needsSetup: boolean; backup?: Backup }> {
    const bench = await this.#bench(task);
    const backup = await visit.prepare(bench, base);
    const needsSetup = this.#options.mode === 'worktree' && !this.#notes.read(task).setUp;
    return { dir: bench.git.dir, needsSetup, backup };
  }

  markSetUp(task: string): void {
    this.#notes.amend(task, { setUp: true });
  }

  /** With `commit` the branch is made, there. */
  async freeBranch(task: string, commit?: string): Promise<string> {
    const repo = await this.#repo();
    const branch = await freeBranchOf(repo, task);
    if (commit) await repo.git.run(['branch', '--no-track', branch, commit]);
    return branch;
  }

  async open(task: string, request: visit.OpenRequest): Promise<visit.OpenCheckout> {
    return visit.open(await this.#bench(task), this.#notes, request);
  }

  /** Returns the files that it would not commit. */
  async commitLeftovers(task: string, run: { since: string; message: string }): Promise<string[]> {
    const bench = await this.#bench(task);
    const { opened } = this.#notes.read(task);
    if (!opened || !bench.checkouts.belongsTo(task)) return [];
    await bench.unlock(opened.branch);
    return commitLeftovers(bench, opened, run.since, run.message);
  }

  /** Returns the files that it took out of the run's commits. */
  async withhold(task: string, run: { since: string; base: string }): Promise<string[]> {
    const bench = await this.#bench(task);
    const { opened } = this.#notes.read(task);
    return opened && bench.checkouts.belongsTo(task) ? withhold(bench, opened, run.since, run.base) : [];
  }

  async sweep(task: string, reason: Reason): Promise<Backup | undefined> {
    const bench = await this.#bench(task);
    return bench.checkouts.belongsTo(task)
      ? visit.tidy(bench, this.#notes, reason)
      : findBackup(bench.stateDir, reason.id);
  }

  async resetTo(task: string, to: { branch: string | undefined; commit: string }, reason: Reason) {
    const bench = await this.#bench(task);
    if (!bench.checkouts.belongsTo(task)) return findBackup(bench.stateDir, reason.id);
    return visit.goBack(bench, this.#notes, to.commit, reason);
  }

  /** After `close`, or if its worktree is gone, the last commit that the task had. */
  async head(task: string): Promise<string> {
    const { checkouts, git, repo } = await this.#bench(task);
    if (checkouts.belongsTo(task)) return git.line(['rev-parse', 'HEAD']);
    const { opened, left } = this.#notes.read(task);
    const last = opened?.branch ? await repo.tipOf(opened.branch) : (opened?.known.at(-1) ?? left);
    if (!last) throw new Error(`Task ${task} has no workspace in ${git.dir}.`);
    return repo.git.line(['rev-parse', last]);
  }

  async tip(branch: string): Promise<string> {
    const repo = await this.#repo();
    return repo.git.line(['rev-parse', await repo.tipOf(branch)]);
  }

  async close(task: string): Promise<void> {
    await visit.close(await this.#bench(task), this.#notes);
  }

  async forsake(task: string): Promise<void> {
    (await this.#bench(task)).checkouts.forsake(task);
  }

  async commits(from: string, to: string): Promise<string[]> {
    return commitsBetween(await this.#repo(), from, to);
  }

  async diff(base: string, branchOrCommit: string, { binary = false } = {}): Promise<string> {
    return diffOf(await this.#repo(), base, branchOrCommit, binary);
  }

  async push(branch: string, commit: string, base: string): Promise<PushResult> {
    if (branch === base)
      return { pushed: false, refusal: `${base} is the base branch, and ccloop never pushes to it.` };
    return pushCommit(await this.#repo(), branch, commit);
  }

  async sync(
    task: string,
    { branch, base, strategy }: { branch: string; base: string; strategy: Strategy },
  ): Promise<Synced> {
    if (branch === base) throw new Refusal(`${base} is the base branch, and ccloop never pushes to it.`);
    await this.fetch();
    const bench = await this.#bench(task);
    await visit.enter(bench, this.#notes, base);
    const synced = await syncWithBase(bench, branch, base, strategy);
    const head = 'commit' in synced ? synced.commit : await this.head(task);
    this.#notes.amend(task, { opened: { known: [head] } });
    return synced;
  }

  async pushSynced(
    branch: string,
    { from, commit, strategy }: { from: string; commit: string; strategy: Strategy },
  ): Promise<PushResult> {
    const repo = await this.#repo();
    if (branch === (await this.#defaultBranch.known(repo))) {
      return { pushed: false, refusal: `${branch} is the default branch, and ccloop never pushes to it.` };
    }
    return deliverSynced(repo, branch, from, commit, strategy);
  }

  async transplant(task: string, request: Transplant): Promise<string | undefined> {
    await this.fetch();
    return transplant(await this.#repo(), this.#throwAway(task), request);
  }

  async openThrowAway(name: string, commitOrBase: string): Promise<{ dir: string; gitDirs: string[] }> {
    const repo = await this.#repo();
    const dir = this.#throwAway(name);
    await addWorktree(repo, dir, await repo.startOf(commitOrBase));
    return { dir, gitDirs: repo.gitDirsOf(dir) };
  }

  async removeThrowAway(name: string): Promise<void> {
    await removeWorktree(await this.#repo(), this.#throwAway(name));
  }

  /** Those with a worktree. */
  tasks(): string[] {
    return listFolder(join(this.#options.stateDir, 'workspaces')).filter((name) => !name.startsWith('.'));
  }

  async remove(task: string): Promise<Backup | undefined> {
    const backup = await visit.removeTaskWorktree(await this.#bench(task, 'worktree'), this.#notes);
    this.#notes.forget(task);
    return backup;
  }

  async #repo(): Promise<Repository> {
    const { workdir, remote, env } = this.#options;
    this.#repository ??= await Repository.find(workdir, remote, env);
    return this.#repository;
  }

  async #bench(task: string, mode = this.#options.mode): Promise<Bench> {
    if (!/^[^./\0][^/\0]*$/.test(task)) throw new Error(`"${task}" cannot name a workspace.`);
    const { stateDir, ownFolders = [] } = this.#options;
    const repo = await this.#repo();
    const checkouts =
      mode === 'worktree' ? new Worktrees(repo, stateDir, this.#notes) : new Workdir(repo, stateDir, ownFolders);
    return new Bench(repo, checkouts, stateDir, task);
  }

  #throwAway(name: string): string {
    return join(this.#options.stateDir, 'workspaces', '.throw-away', `for-${encodeURIComponent(name)}`);
  }
}
