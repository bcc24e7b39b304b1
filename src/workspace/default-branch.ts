import { MINUTE } from '../workflow/time.ts';
import { local, type Repository } from './repository.ts';
import { Workdir } from './workdir.ts';

const TASK_BRANCH = 'ai/';
const QUESTION = { timeoutMs: MINUTE };

/** A clone only notes the default branch that its remote had when it was made, so the remote is asked once. */
export class DefaultBranch {
  readonly #stateDir: string;
  #confirmed?: string;
  #guessed?: string;

  constructor(stateDir: string) {
    this.#stateDir = stateDir;
  }

  /** The remote's own word. */
  async ask({ git, remote }: Repository): Promise<string | undefined> {
    if (!remote) return undefined;
    this.#confirmed ??= /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(
      await git.run(['ls-remote', '--symref', remote, 'HEAD'], QUESTION),
    )?.[1];
    return this.#confirmed;
  }

  /** As far as can be told with no network. */
  async known(repo: Repository): Promise<string | undefined> {
    if (repo.remote) {
      this.#guessed ??= this.#confirmed ?? (await guess(repo));
      return this.#confirmed ?? this.#guessed;
    }
    const original = (await guess(repo)) ?? new Workdir(repo, this.#stateDir, []).originalBranch();
    return original ?? usersBranch(repo);
  }
}

/** The branch that is checked out. If that is a task's, as during a review, the last one before it that was not. */
async function usersBranch(repo: Repository): Promise<string | undefined> {
  const current = await repo.git.line(['branch', '--show-current']);
  if (!current.startsWith(TASK_BRANCH)) return current || undefined;
  const moves = await repo.git.run(['log', '--walk-reflogs', '--format=%gs', 'HEAD', '--']);
  const earlier = [...moves.matchAll(/^checkout: moving from (\S+) to /gm)].map(([, name = '']) => name);
  const branches = await repo.refs('refs/heads');
  return earlier.find((name) => !name.startsWith(TASK_BRANCH) && branches.has(local(name)));
}

async function guess(repo: Repository): Promise<string | undefined> {
  const head = 'refs/remotes/origin/HEAD';
  const refs = await repo.refs(head, repo.published('main'), repo.published('master'));
  const noted = refs.get(head)?.target?.slice('refs/remotes/origin/'.length);
  if (noted && (repo.remote || (await repo.refs(local(noted))).size > 0)) return noted;
  return ['main', 'master'].find((name) => refs.has(repo.published(name)));
}
