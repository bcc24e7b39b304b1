import { MINUTE } from '../text/time.ts';
import type { Clone } from './clone.ts';
import { local } from './git.ts';

const TASK_BRANCH = 'ai/';
const QUESTION = { timeoutMs: MINUTE };

/** A clone only notes the default branch that its remote had when it was made, so the remote is asked once. */
export class DefaultBranch {
  #confirmed?: string;
  #guessed?: string;

  /** The remote's own word. */
  async ask({ git, remote }: Clone): Promise<string | undefined> {
    if (!remote) return undefined;
    this.#confirmed ??= /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(
      await git.run(['ls-remote', '--symref', remote, 'HEAD'], QUESTION),
    )?.[1];
    return this.#confirmed;
  }

  /** As far as can be told with no network. */
  async known(clone: Clone): Promise<string | undefined> {
    if (clone.remote) {
      this.#guessed ??= this.#confirmed ?? (await guess(clone));
      return this.#confirmed ?? this.#guessed;
    }
    return (await guess(clone)) ?? usersBranch(clone);
  }
}

/** The branch that is checked out. If that is a task's, as during a review, the last one before it that was not. */
async function usersBranch(clone: Clone): Promise<string | undefined> {
  const current = await clone.git.line(['branch', '--show-current']);
  if (!current.startsWith(TASK_BRANCH)) return current || undefined;
  const moves = await clone.git.run(['log', '--walk-reflogs', '--format=%gs', 'HEAD', '--']);
  const earlier = [...moves.matchAll(/^checkout: moving from (\S+) to /gm)].map(([, name = '']) => name);
  const branches = await clone.git.refs('refs/heads');
  return earlier.find((name) => !name.startsWith(TASK_BRANCH) && branches.has(local(name)));
}

async function guess(clone: Clone): Promise<string | undefined> {
  const head = 'refs/remotes/origin/HEAD';
  const refs = await clone.git.refs(head, clone.published('main'), clone.published('master'));
  const noted = refs.get(head)?.target?.slice('refs/remotes/origin/'.length);
  if (noted && (clone.remote || (await clone.git.refs(local(noted))).size > 0)) return noted;
  return ['main', 'master'].find((name) => refs.has(clone.published(name)));
}
