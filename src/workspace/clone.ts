import { createHash } from 'node:crypto';
import { join, posix } from 'node:path';
import { withMutex } from '../locks/mutex.ts';
import type { Environment } from '../processes/spawn.ts';
import type { Decode } from '../storage/decode.ts';
import { homeOf } from '../storage/home.ts';
import { MINUTE } from '../text/time.ts';
import { FETCH, Git, local, splitZ } from './git.ts';

export const TRANSFER = { timeoutMs: 5 * MINUTE };

/** The tasks' branches, those that combine them, and one named `ai`, which would stand in their way. */
const OWN_PREFIX = 'ai';

/** The user's clone. It has their address and login for the remote, so fetches and pushes go through it. */
export class Clone {
  readonly git: Git;
  readonly gitDir: string;
  /** The git directory that all of its worktrees share. */
  readonly commonDir: string;
  /** None for a board: all stays local. */
  readonly remote: string | undefined;

  static async find(workdir: string, remote: string | undefined, env: Environment): Promise<Clone> {
    const args = ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-dir', '--git-common-dir'];
    const { ok, stdout, stderr } = await new Git(workdir, env).attempt(args, { env: { GIT_CEILING_DIRECTORIES: '' } });
    const [top, gitDir, commonDir] = stdout.split('\n');
    if (ok && top && gitDir && commonDir) return new Clone(new Git(top, env), gitDir, commonDir, remote);
    throw new Error(`git cannot work in ${workdir} (${stderr.trim()}). Set WORKDIR to a clone of the repository.`);
  }

  private constructor(git: Git, gitDir: string, commonDir: string, remote: string | undefined) {
    this.git = git;
    this.gitDir = gitDir;
    this.commonDir = commonDir;
    this.remote = remote;
  }

  /** For fetches and pushes, which git does not keep apart by itself. Several instances may share the clone. */
  alone<T>(work: () => Promise<T>): Promise<T> {
    const name = createHash('sha256').update(this.commonDir).digest('hex').slice(0, 16);
    return withMutex(join(homeOf(this.git.env), 'locks', name), work);
  }

  /** The ref for a branch as it is delivered: the remote's as last fetched, or with no remote the local one. */
  published(branch: string): string {
    return this.remote ? `refs/remotes/${this.remote}/${branch}` : local(branch);
  }

  /** Fetches ccloop's own branches and these. All of them might not fit: on macOS two may differ only in case. */
  async fetch(...branches: string[]): Promise<void> {
    const { git, remote } = this;
    if (!remote) return;
    const wanted = new Set([`${OWN_PREFIX}*`, ...branches.filter((name) => !name.startsWith(OWN_PREFIX))]);
    await this.alone(async () => {
      for (;;) {
        const refspecs = [...wanted].map((name) => `+${local(name)}:${this.published(name)}`);
        const args = [...FETCH, '--prune', '--no-tags', remote, ...refspecs];
        const finished = await git.attempt(args, TRANSFER);
        if (finished.ok) return;
        const gone = /couldn't find remote ref refs\/heads\/(\S+)/.exec(finished.stderr)?.[1];
        if (!gone || !wanted.delete(gone)) throw git.failure(args, finished);
        await git.run(['update-ref', '-d', this.published(gone)]);
      }
    });
  }

  /** Throws if there is no commit that work could start from. */
  async requireCommits(): Promise<void> {
    const { git, remote } = this;
    if (await git.run(['ls-remote', '--heads', remote ?? '.'], TRANSFER)) return;
    const [place, fix] = remote ? [`The repository at ${remote}`, 'Push'] : [git.dir, 'Make'];
    throw new Error(`${place} has no commits. ${fix} a first one, such as a README.`);
  }

  async listFiles(branch: string, folders: string[]): Promise<string[]> {
    const paths = folders.map((folder) => folder || '.');
    return splitZ(
      (await this.git.attempt(['ls-tree', '-z', '--name-only', this.published(branch), '--', ...paths])).stdout,
    );
  }

  async readFile(branch: string, path: string, decode: Decode): Promise<string | undefined> {
    const input = Buffer.from(`${this.published(branch)}:${posix.normalize(path)}\n`);
    const output = await this.git.run(['cat-file', '--batch', '--follow-symlinks'], { input, encoding: 'latin1' });
    const header = /^[0-9a-f]+ blob \d+\n/.exec(output)?.[0];
    return header && decode(Buffer.from(output.slice(header.length, -1), 'latin1'), `${path} on ${branch}`);
  }
}
