import { realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { withMutex } from '../locks/mutex.ts';
import type { Environment } from '../processes/spawn.ts';
import { readText } from '../storage/files.ts';
import { Git } from './git.ts';

export interface Ref {
  commit: string;
  /** The checkout that has this branch. */
  checkedOutIn?: string;
  /** Where a symbolic ref points. */
  target?: string;
}

const COMMIT_ID = /^[0-9a-f]{40,64}$/;
const FALLBACK_IDENTITY = { name: 'ccloop', email: 'ccloop@localhost' };

/** The user's clone: the refs and the git directory that all of its checkouts share. */
export class Repository {
  /** In the user's own checkout. */
  readonly git: Git;
  readonly gitDir: string;
  readonly commonDir: string;
  readonly remote: string | undefined;

  static async find(workdir: string, remote: string | undefined, env: Environment): Promise<Repository> {
    const args = ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-dir', '--git-common-dir'];
    const { ok, stdout, stderr } = await new Git(workdir, env).attempt(args, { env: { GIT_CEILING_DIRECTORIES: '' } });
    const [top, gitDir, commonDir] = stdout.split('\n');
    if (ok && top && gitDir && commonDir) return new Repository(new Git(top, env), gitDir, commonDir, remote);
    throw new Error(`git cannot work in ${workdir} (${stderr.trim()}). Set WORKDIR to a clone of the repository.`);
  }

  private constructor(git: Git, gitDir: string, commonDir: string, remote: string | undefined) {
    this.git = git;
    this.gitDir = gitDir;
    this.commonDir = commonDir;
    this.remote = remote;
  }

  /** For what git does not keep apart by itself: fetches, pushes, and worktrees that come and go. */
  alone<T>(work: () => Promise<T>): Promise<T> {
    return withMutex(join(this.commonDir, 'ccloop', 'mutex'), work);
  }

  /** By full name. A pattern is a full name or a glob. */
  async refs(...patterns: string[]): Promise<Map<string, Ref>> {
    const format = '--format=%(refname)%00%(objectname)%00%(symref)%00%(worktreepath)';
    const lines = (await this.git.run(['for-each-ref', format, '--', ...patterns])).split('\n').slice(0, -1);
    return new Map(
      lines.map((line) => {
        const [name = '', commit = '', target, checkedOutIn] = line.split('\0');
        return [name, { commit, target: target || undefined, checkedOutIn: checkedOutIn || undefined }];
      }),
    );
  }

  /** The ref for a branch as it is delivered: the remote's as last fetched, or with no remote the local one. */
  published(branch: string): string {
    return this.remote ? `refs/remotes/${this.remote}/${branch}` : local(branch);
  }

  /** The commit that work on this base starts from. */
  async startOf(base: string, refs?: Map<string, Ref>): Promise<string> {
    if (COMMIT_ID.test(base)) return base;
    const ref = (refs ?? (await this.refs(this.published(base)))).get(this.published(base));
    if (ref) return ref.commit;
    throw new Error(
      `${this.remote ?? this.git.dir} has no branch ${base} with a commit on it. Make one, or set BASE_BRANCH.`,
    );
  }

  /** The newest work on a task's branch. */
  async tipOf(branch: string): Promise<string> {
    if (COMMIT_ID.test(branch)) return branch;
    const names = [local(standInFor(branch)), local(branch), this.published(branch)];
    const refs = await this.refs(...names);
    return names.find((name) => refs.has(name)) ?? branch;
  }

  /** Variables for the parts of an identity that git lacks. */
  async identity(): Promise<Environment> {
    const { env } = this.git;
    const { stdout } = await this.git.attempt([
      'config',
      '--get-regexp',
      '^(user|author|committer)\\.(name|email)$',
      '.',
    ]);
    const configured = stdout.split('\n').map((line) => line.split(' ')[0]);
    const supplied: Record<string, string> = {};
    for (const role of ['author', 'committer']) {
      for (const [part, value] of Object.entries(FALLBACK_IDENTITY)) {
        const variable = `GIT_${role}_${part}`.toUpperCase();
        const inConfig = configured.includes(`user.${part}`) || configured.includes(`${role}.${part}`);
        if (!inConfig && !env[variable] && !(part === 'email' && env.EMAIL)) supplied[variable] = value;
      }
    }
    return supplied;
  }

  /** What a sandboxed agent must be able to write in order to commit in this checkout. */
  gitDirsOf(dir: string): string[] {
    return [...new Set([this.commonDir, this.gitDirOf(dir)])];
  }

  gitDirOf(dir: string): string {
    if (dir === this.git.dir) return this.gitDir;
    const link = /^gitdir: (.+)/.exec(readText(join(dir, '.git')) ?? '')?.[1];
    if (!link) throw new Error(`${dir} is no longer a git worktree. Save what you need from it, then remove it.`);
    return realpathSync(resolve(dir, link));
  }
}

export function local(branch: string): string {
  return `refs/heads/${branch}`;
}

/** Where a task's commits go while the user has its branch checked out, since moving that would change their checkout. */
export function standInFor(branch: string): string {
  return `ccloop/${branch}`;
}
