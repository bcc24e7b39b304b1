import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../processes/spawn.ts';
import type { Access } from '../sandbox/access.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { secretValues } from '../secrets/secrets.ts';
import { type Decode, decodeText } from '../storage/decode.ts';
import { listFolder } from '../storage/files.ts';
import { Refusal } from '../text/errors.ts';
import type { Backup } from './backups/manifest.ts';
import { Checkout, type Reason } from './checkout.ts';
import { Clone } from './clone.ts';
import { type Collected, type CollectRequest, collect } from './collect.ts';
import { CopiedFiles } from './copied-files.ts';
import { DefaultBranch } from './default-branch.ts';
import { failingFilter } from './filters.ts';
import { withAccessTo } from './folder.ts';
import { Git, local } from './git.ts';
import { hasGitDir, resetGitDir } from './git-dir.ts';
import { prePushCommand } from './hooks.ts';
import { type Inspection, inspect } from './inspect.ts';
import { copyOut } from './keep.ts';
import { missingLfs } from './lfs.ts';
import { type GitLogin, withLogin } from './login.ts';
import { Mirror, mirrorDir, workRef } from './mirror.ts';
import { Notes } from './notes.ts';
import { type OpenCheckout, type OpenRequest, open, prepare, repair } from './open.ts';
import { checkedOutBranch, type PushResult, pushCommit, pushProblem, pushWork } from './push.ts';
import { type RebaseRequest, rebaseOntoBase } from './rebase-onto.ts';
import { type Freed, free, privateDirOf, type Removed, remove } from './remove.ts';
import { type Rewrite, type RewriteRequest, settleRewrite } from './rewrite.ts';
import { scanRules } from './scan.ts';
import { beginSetUp, endSetUp, type Setup, setupKey } from './setup.ts';
import { signingProblem } from './sign.ts';
import { NOTHING_KEPT, readStatus } from './status.ts';
import { objectionToPush } from './strip.ts';
import { type Strategy, type Synced, type SyncRequest, syncWithBase } from './sync.ts';
import { formatConfig, type Template, templateOf } from './template.ts';
import { ThrowAways } from './throw-aways.ts';
import { tidy, unsavedWork } from './tidy.ts';

export interface WorkspaceOptions {
  workdir: string;
  stateDir: string;
  /** None for a board: all stays local. */
  remote: 'origin' | undefined;
  env: Environment;
  sandbox: Sandbox;
  /** Variables that git's filters get in a task's folder, besides the ordinary ones. */
  pass?: readonly string[];
  /** The tracker's token, which need not be in `env`. */
  token?: string;
}

export interface WorkspacePolicy {
  BASE_BRANCH?: string;
  SETUP_COMMAND?: string;
  COPY_FILES?: readonly string[];
  ALLOW_FILES?: readonly string[];
}

const TASK_VARIABLES =
  /^(?:PATH|HOME|LANG|TZ|DEVELOPER_DIR|GIT_(?:(?:AUTHOR|COMMITTER)_(?:NAME|EMAIL)|LFS_SKIP_SMUDGE|CONFIG_NOSYSTEM))$/;

/** An instance's git: the user's clone, ccloop's mirror of it, and a repository for each task. */
export class Workspace {
  readonly env: Environment;
  readonly sandbox: Sandbox;
  readonly copiedFiles: CopiedFiles;
  readonly throwAways: ThrowAways;
  /** It is set afterwards, because the policy is read through the workspace. */
  policy: WorkspacePolicy = {};
  readonly #options: WorkspaceOptions;
  readonly #root: string;
  readonly #defaultBranch = new DefaultBranch();
  #login?: GitLogin;
  #clone?: Clone;
  #template?: Template;

  constructor(options: WorkspaceOptions) {
    this.env = options.env;
    this.sandbox = options.sandbox;
    this.#options = options;
    this.#root = join(options.stateDir, 'workspaces');
    this.copiedFiles = new CopiedFiles(this, options);
    this.throwAways = new ThrowAways(this, join(this.#root, '.throw-away'), (dir) => this.#gitIn(dir));
  }

  /** What a program that works in this task's folder, or this throw-away one, must be able to touch. */
  accessTo(dir: string): Access {
    const { stateDir, sandbox } = this.#options;
    // For repositories that the project's own tests make.
    const identity = Object.entries(this.#template?.config ?? {}).filter(([key]) => key.startsWith('user.'));
    const gitconfig = { path: join(sandbox.view.home, '.gitconfig'), text: formatConfig(Object.fromEntries(identity)) };
    return {
      write: [dir],
      read: [mirrorDir(stateDir)],
      privateDir: privateDirOf(dir),
      rules: [{ kind: 'file', ...gitconfig }],
    };
  }

  /** Only git in the user's clone and in the mirror gets it, never a program in a task's folder. */
  logIn(login: GitLogin | undefined): void {
    if (login?.token !== this.#login?.token) this.#clone = undefined;
    this.#login = login;
  }

  /** Fetches the default branch, the base, ccloop's own branches, and these. */
  async fetch(...branches: (string | undefined)[]): Promise<void> {
    const clone = await this.clone();
    if (!clone.remote) return;
    const defaultBranch = (await this.#defaultBranch.ask(clone)) ?? (await this.#defaultBranch.known(clone));
    const names = [defaultBranch, this.policy.BASE_BRANCH, ...branches];
    await clone.fetch(...names.filter((name) => name !== undefined));
  }

  /** Why the task's branch could not be pushed. Call it after a fetch. */
  async pushProblem(task: string, base: string): Promise<string | undefined> {
    const mirror = await this.mirror();
    const { clone } = mirror;
    if (!clone.remote) return undefined;
    // A base that is missing has its own message.
    const commit = await clone.git.commitOf(clone.published(base));
    return commit && pushProblem(clone, commit, await mirror.freeBranch(task));
  }

  async defaultBranch(): Promise<string> {
    const clone = await this.clone();
    const branch = (await this.#defaultBranch.known(clone)) ?? (await this.#defaultBranch.ask(clone));
    if (branch) return branch;
    await clone.requireCommits();
    throw new Error(`The default branch of ${this.#options.workdir} cannot be told. Set BASE_BRANCH.`);
  }

  async readOnDefaultBranch(path: string, decode: Decode = decodeText): Promise<string | undefined> {
    const clone = await this.clone();
    const branch = await this.#defaultBranch.known(clone);
    return branch && clone.readFile(branch, path, decode);
  }

  /** The files that lie directly in these folders, each of which ends with a slash or is empty. */
  async listOnDefaultBranch(folders: string[]): Promise<string[]> {
    const clone = await this.clone();
    const branch = await this.#defaultBranch.known(clone);
    return branch ? clone.listFiles(branch, folders) : [];
  }

  /** Why no task's files could be checked out, or its commits signed. Writes nothing. */
  async problem(): Promise<string | undefined> {
    const clone = await this.clone();
    this.#template = await templateOf(clone, this.sandbox.options.read);
    return (
      (await missingLfs(clone)) ??
      (await signingProblem(clone, this.#template)) ??
      failingFilter(clone, this.#template, (dir, read) => this.#gitIn(dir, read))
    );
  }

  /** Why the task may not be claimed. Writes nothing. */
  async obstacle(task: string): Promise<string | undefined> {
    const clone = await this.clone();
    const git = this.#gitIn(this.folderOf(task));
    const isThere = hasGitDir(git.dir) && !new Notes(this.#root, task).read().unfinished;
    // A repository that git cannot read is no obstacle: `prepare` makes it again.
    const status = isThere ? await readStatus(git, NOTHING_KEPT).catch(() => undefined) : undefined;
    const branches = ['', '-[0-9]', '-[0-9][0-9]'].map((suffix) => `ai/issue-${task}${suffix}`);
    return (
      (status && unsavedWork(git.dir, status)) ?? (clone.remote ? undefined : checkedOutBranch(clone, ...branches))
    );
  }

  /** Makes the task's folder, or backs up what lies about in it. */
  async prepare(task: string, base: string): Promise<{ dir: string; backup?: Backup }> {
    return this.#in(task, async (checkout) => ({ dir: checkout.dir, backup: await prepare(checkout, base) }));
  }

  /** True if the setup command must run now. */
  async beginSetUp(task: string, base: string, { fromBase = false } = {}): Promise<boolean> {
    return this.#in(task, async (checkout) => beginSetUp(checkout, await this.#setup(), base, fromBase));
  }

  /** Gives the backup of the tracked files that the setup command changed, or of all that a failed one left. */
  async endSetUp(task: string, passed: boolean): Promise<Backup | undefined> {
    return this.#in(task, (checkout) => endSetUp(checkout, passed, () => this.defaultBranch()));
  }

  /** Differs whenever a new clone of the commit could be set up differently. */
  async setupKey(commit: string): Promise<string> {
    return setupKey((await this.clone()).git.dir, await this.#setup(), commit);
  }

  /** With `commit` the branch is made, there. */
  async freeBranch(task: string, commit?: string): Promise<string> {
    const mirror = await this.mirror();
    const branch = await mirror.freeBranch(task);
    if (commit) await mirror.set(workRef(branch), commit);
    return branch;
  }

  async open(task: string, request: OpenRequest): Promise<OpenCheckout> {
    return this.#in(task, (checkout) => open(checkout, request));
  }

  async collect(task: string, request: CollectRequest): Promise<Collected> {
    return this.#in(task, (checkout) => collect(checkout, request));
  }

  async inspect(task: string, base: string, commit: string, builtOn?: string[]): Promise<Inspection> {
    return this.#in(task, (checkout) => inspect(checkout, base, commit, builtOn));
  }

  async settleRewrite(task: string, request: RewriteRequest): Promise<Rewrite> {
    return this.#in(task, (checkout) => settleRewrite(checkout, request));
  }

  /** Turns the hooks on, until the next clean-up. */
  async prePushCommand(task: string, branch: string, commit: string): Promise<string | undefined> {
    return prePushCommand(await this.checkout(task), branch, commit);
  }

  /** Leaves the task's branch for one of the base's commits, until the next clean-up. */
  async detachAt(task: string, commit: string): Promise<void> {
    await this.#in(task, (checkout) => checkout.switchTo('--detach', commit));
  }

  /** The base's last commit that `commit` has. */
  async forkPoint(base: string, commit: string): Promise<string> {
    const mirror = await this.mirror();
    return mirror.git.line(['merge-base', await mirror.startOf(base), commit]);
  }

  /** Backs up and cleans what a hook left. */
  async backUpAndClean(task: string, reason: Reason): Promise<Backup | undefined> {
    return this.#in(task, async (checkout) => {
      if (!checkout.exists()) return undefined;
      const repaired = await repair(checkout, () => this.defaultBranch());
      return (await tidy(checkout, checkout.notes.read().position, reason)) ?? repaired;
    });
  }

  /** Leaves the folder as it is, but with nothing in its git config or hooks that a person's git would run. */
  async close(task: string): Promise<void> {
    const dir = this.folderOf(task);
    if (hasGitDir(dir)) resetGitDir(dir, await this.mirror());
  }

  async tip(branch: string): Promise<string> {
    const mirror = await this.mirror();
    await mirror.update(branch);
    return mirror.tipOf(branch);
  }

  async commits(base: string, commit: string, builtOn?: string[]): Promise<string[]> {
    return (await this.mirror()).subjects(base, commit, builtOn);
  }

  async diff(base: string, commit: string, { binary = false } = {}): Promise<string> {
    return (await this.mirror()).diff(base, commit, binary);
  }

  /** The newest work on a branch. With `runningTask`, that is in the task's folder, where its agent still works. */
  async newestDiff(base: string, branch: string, runningTask?: string): Promise<string> {
    const mirror = await this.mirror();
    await mirror.update(base, branch);
    const git = runningTask === undefined ? undefined : this.#gitIn(this.folderOf(runningTask));
    const live = git && (await copyOut(mirror, git, local(branch)).catch(() => undefined));
    return mirror.diff(base, live ?? (await mirror.tipOf(branch, { withUnpushed: true })), false);
  }

  async push(branch: string, commit: string, base: string, replacing?: string): Promise<PushResult> {
    const mirror = await this.mirror();
    const refusal = branch === base ? neverPushed(base, 'base') : await objectionToPush(mirror, commit);
    return refusal ? { pushed: false, refusal } : pushWork(mirror, branch, commit, replacing);
  }

  async sync(task: string, request: SyncRequest): Promise<Synced> {
    if (request.branch === request.base) throw new Refusal(neverPushed(request.base, 'base'));
    await this.fetch(request.branch, request.base);
    return syncWithBase(await this.checkout(task), request);
  }

  async pushSynced(branch: string, synced: { from: string; commit: string; strategy: Strategy }): Promise<PushResult> {
    const mirror = await this.mirror();
    if (branch === (await this.#defaultBranch.known(mirror.clone)))
      return { pushed: false, refusal: neverPushed(branch, 'default') };
    return pushCommit(mirror, branch, synced.commit, synced.strategy === 'rebase' ? synced.from : undefined);
  }

  async rebaseOntoBase(task: string, request: RebaseRequest): Promise<string | undefined> {
    await this.fetch(request.base);
    const mirror = await this.mirror();
    await mirror.update(request.base);
    return rebaseOntoBase(mirror, this.#gitIn(this.throwAways.folderOf(task)), request);
  }

  /** Those with a folder. */
  tasks(): string[] {
    return listFolder(this.#root).filter((name) => !name.startsWith('.'));
  }

  /** Whether it has a folder, or what stays of one that was freed. */
  hasFilesOf(task: string): boolean {
    const dir = this.folderOf(task);
    return existsSync(dir) || existsSync(privateDirOf(dir));
  }

  /** When a run or a person last changed the top of the folder, or used git in it. */
  lastUse(task: string): number {
    const paths = [this.folderOf(task), join(this.folderOf(task), '.git')];
    return Math.max(...paths.map((path) => lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0));
  }

  async free(task: string): Promise<Freed> {
    return this.#in(task, (checkout) => free(checkout, () => this.defaultBranch()));
  }

  async remove(task: string): Promise<Removed> {
    const removed = await this.#in(task, (checkout) => remove(checkout, () => this.defaultBranch()));
    await (await this.mirror()).compact();
    return removed;
  }

  async clone(): Promise<Clone> {
    const { workdir, remote, env } = this.#options;
    this.#clone ??= await Clone.find(workdir, remote, withLogin(env, this.#login));
    return this.#clone;
  }

  async template(): Promise<Template> {
    this.#template ??= await templateOf(await this.clone(), this.sandbox.options.read);
    return this.#template;
  }

  async mirror(): Promise<Mirror> {
    const { stateDir, env, token } = this.#options;
    const clone = await this.clone();
    const template = await this.template();
    const secrets = [
      ...secretValues({ ...env, TRACKER_TOKEN: token, GIT_TOKEN: this.#login?.token }),
      ...this.copiedFiles.secrets,
    ];
    return new Mirror(stateDir, clone, template, scanRules(secrets, this.policy.ALLOW_FILES ?? []));
  }

  async checkout(task: string): Promise<Checkout> {
    const [git, notes] = [this.#gitIn(this.folderOf(task)), new Notes(this.#root, task)];
    return new Checkout({ task, stateDir: this.#options.stateDir, git, notes, mirror: await this.mirror() });
  }

  async #in<T>(task: string, work: (checkout: Checkout) => Promise<T>): Promise<T> {
    const checkout = await this.checkout(task);
    return withAccessTo(checkout.dir, () => work(checkout));
  }

  async #setup(): Promise<Setup> {
    return { command: this.policy.SETUP_COMMAND, files: await this.copiedFiles.list() };
  }

  /** git in the sandbox, with no network and none of ccloop's secrets. */
  #gitIn(dir: string, read = [mirrorDir(this.#options.stateDir)]): Git {
    const { env, sandbox, pass = [] } = this.#options;
    const variables = Object.entries(env).filter(([name]) => TASK_VARIABLES.test(name) || pass.includes(name));
    const access = { write: [dir], read };
    return new Git(dir, { ...Object.fromEntries(variables), GIT_CONFIG_GLOBAL: '/dev/null' }, { sandbox, access });
  }

  folderOf(task: string): string {
    if (!/^[^./\0][^/\0]*$/.test(task)) throw new Error(`"${task}" cannot name a workspace.`);
    return join(this.#root, task);
  }
}

function neverPushed(branch: string, role: 'base' | 'default'): string {
  return `${branch} is the ${role} branch, and ccloop never pushes to it.`;
}
