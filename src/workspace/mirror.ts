import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { withMutex } from '../locks/mutex.ts';
import { readLossyText, writeText } from '../storage/files.ts';
import { HOUR } from '../text/time.ts';
import { combinedBranch } from '../workflow/stack.ts';
import type { Clone } from './clone.ts';
import { FETCH, type Git, local, splitZ } from './git.ts';
import type { ScanRules } from './scan.ts';
import { formatConfig, isTrue, type Template } from './template.ts';

const COMMIT_ID = /^[0-9a-f]{40,64}$/;
const TASK_BRANCHES = 'ai/*';

/** The first copy of a large history takes a while. */
export const COPY = { timeoutMs: HOUR };

/** A task's commits on this branch, whether or not they were pushed. */
export function workRef(branch: string): string {
  return `refs/ccloop/work/${branch}`;
}

/** The delivered branch as its task last saw it, which tells unpushed commits from those that someone rewrote. */
export function pushedRef(branch: string): string {
  return `refs/ccloop/pushed/${branch}`;
}

/** A parent's branch as its children last started from it, for when it is deleted while they work. */
export function parentRef(branch: string): string {
  return `refs/ccloop/parents/${branch}`;
}

export function mirrorDir(stateDir: string): string {
  return join(stateDir, 'repository.git');
}

/**
 * ccloop's own bare repository. Its branches are copies of the published ones, but for those that combine a task's parents,
 * which are made here. `refs/ccloop/` keeps the tasks' work. It needs nothing of the clone's to stay whole.
 * Tasks borrow its objects, so none is ever deleted.
 */
export class Mirror {
  readonly dir: string;
  readonly git: Git;
  readonly clone: Clone;
  readonly template: Template;
  readonly scanRules: ScanRules;
  readonly #lock: string;

  constructor(stateDir: string, clone: Clone, template: Template, scanRules: ScanRules) {
    this.dir = mirrorDir(stateDir);
    this.git = clone.git.at(this.dir);
    this.clone = clone;
    this.template = template;
    this.scanRules = scanRules;
    this.#lock = join(stateDir, 'locks/mirror');

    const config = this.#config();
    if (readLossyText(join(this.dir, 'config')) !== config) writeText(join(this.dir, 'config'), config);
    for (const folder of ['objects', 'refs']) mkdirSync(join(this.dir, folder), { recursive: true });
    if (!existsSync(join(this.dir, 'HEAD'))) writeText(join(this.dir, 'HEAD'), 'ref: refs/ccloop/none\n');
  }

  /** Copies the published branches. On a board they are the user's own, so only these and the tasks' are copied. */
  async update(...branches: string[]): Promise<void> {
    const { clone } = this;
    const known = clone.remote ? undefined : await clone.git.refs(...branches.map(local));
    const names = known ? [TASK_BRANCHES, ...branches.filter((name) => known.has(local(name)))] : ['*'];
    const refspecs = names.map((name) => `+${clone.published(name)}:${local(name)}`);
    const left = ['HEAD', combinedBranch('*'), ...(await this.#clashing(branches))];
    await this.fetchFromClone(['--prune'], [...new Set(refspecs), ...left.map((name) => `^${clone.published(name)}`)]);
  }

  /** Where the file system ignores case, the branches that nobody asked for and that differ from another only in that. */
  async #clashing(wanted: string[]): Promise<string[]> {
    const { clone, template } = this;
    if (!clone.remote || !isTrue(template.clone['core.ignorecase'])) return [];
    const prefix = clone.published('');
    const names = [...(await clone.git.refs(prefix)).keys()].map((ref) => ref.slice(prefix.length));
    const folded = names.map((name) => name.toLowerCase());
    const clashes = (name: string): boolean => folded.indexOf(name) !== folded.lastIndexOf(name);
    return names.filter((name) => clashes(name.toLowerCase()) && !wanted.includes(name));
  }

  async fetchFromClone(options: string[], refspecs: string[]): Promise<void> {
    const args = [...FETCH, '--update-shallow', '--no-prune-tags', ...options, 'clone', ...refspecs];
    await withMutex(this.#lock, () => this.git.run(args, COPY));
  }

  /** The commit that work on this base starts from. */
  async startOf(base: string): Promise<string> {
    if (COMMIT_ID.test(base)) return base;
    const refs = await this.git.refs(local(base), parentRef(base));
    const commit = (refs.get(local(base)) ?? refs.get(parentRef(base)))?.commit;
    if (commit) return commit;
    await this.clone.requireCommits();
    const place = this.clone.remote ?? this.clone.git.dir;
    throw new Error(`${place} has no branch ${base} with a commit on it. Make one, or set BASE_BRANCH.`);
  }

  /** The branch as it is delivered, or else as ccloop keeps it. Unpushed work on top of a delivery counts too. */
  async tipOf(branch: string, { withUnpushed = false } = {}): Promise<string> {
    if (COMMIT_ID.test(branch)) return branch;
    const names = [local(branch), workRef(branch), pushedRef(branch)];
    const refs = await this.git.refs(...names);
    const [published, work, pushed] = names.map((name) => refs.get(name)?.commit);
    const tip = withUnpushed && work !== pushed ? (work ?? published) : (published ?? work);
    if (tip) return tip;
    throw new Error(`The branch ${branch} no longer exists.`);
  }

  async set(ref: string, commit: string): Promise<void> {
    await this.git.run(['update-ref', ref, commit]);
  }

  has(commit: string): Promise<boolean> {
    return this.git.attempt(['cat-file', '-e', `${commit}^{commit}`]).then(({ ok }) => ok);
  }

  /** The first name for the task that no earlier branch has. */
  async freeBranch(task: string): Promise<string> {
    const { clone } = this;
    const first = `ai/issue-${task}`;
    // As patterns, these also match every branch under `ai/`.
    const taken = new Map([
      ...(await clone.git.refs(local('ai'), clone.published('ai'))),
      ...(await this.git.refs(workRef('ai'))),
    ]);
    if (taken.has(clone.published('ai'))) {
      throw new Error(`git cannot make the branch ${first} beside one named ai. Rename that branch.`);
    }
    for (let number = 1; ; number++) {
      const branch = number === 1 ? first : `${first}-${number}`;
      if (![local(branch), clone.published(branch), workRef(branch)].some((name) => taken.has(name))) return branch;
    }
  }

  /** The subjects of the commits that the base lacks and that change something, oldest first, less those it was `builtOn`. */
  async subjects(base: string, commit: string, builtOn: string[] = []): Promise<string[]> {
    const range = ['--ignore-missing', commit, '--not', await this.startOf(base), ...builtOn];
    return splitZ(
      await this.git.run(['log', '-z', '--reverse', '--no-show-signature', '--format=%s', ...range, '--', ':/']),
    );
  }

  /** What the commit changes since it left the base, in a form that `git apply` takes whatever the user's settings. */
  async diff(base: string, commit: string, binary: boolean): Promise<string> {
    const plain = ['--no-color', '--no-ext-diff', '--no-textconv', '--src-prefix=a/', '--dst-prefix=b/', '--unified=3'];
    const range = `${await this.startOf(base)}...${commit}`;
    return this.git.run(['-c', 'core.quotePath=false', 'diff', ...plain, ...(binary ? ['--binary'] : []), range, '--']);
  }

  /** Packs the objects and refs, once there are enough loose ones. */
  async compact(): Promise<void> {
    await this.git.attempt(['-c', 'gc.auto=6700', '-c', 'gc.autoDetach=false', 'gc', '--auto', '--quiet'], COPY);
  }

  #config(): string {
    const { config, partialFilter } = this.template;
    const objectFormat = config['extensions.objectformat'];
    // The clone fetches what it lacks from the remote.
    const partial = partialFilter && {
      'remote.clone.promisor': 'true',
      'remote.clone.partialclonefilter': partialFilter,
      'remote.clone.uploadpack':
        'GIT_NO_LAZY_FETCH=0 git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true upload-pack',
    };
    return formatConfig({
      'core.repositoryformatversion': '1',
      'core.bare': 'true',
      ...(objectFormat && { 'extensions.objectformat': objectFormat }),
      'gc.pruneexpire': 'never',
      'remote.clone.url': this.clone.commonDir,
      ...partial,
    });
  }
}
