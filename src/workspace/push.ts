import type { Finished } from '../processes/spawn.ts';
import { type Clone, TRANSFER } from './clone.ts';
import { FETCH, local, quotable, splitLines } from './git.ts';
import { deliverLargeFiles } from './lfs.ts';
import { COPY, type Mirror, pushedRef } from './mirror.ts';

export type PushResult = { pushed: true } | { pushed: false; refusal: string };

/** The first that matches says whether the remote's answer is final. Anything else is worth another try. */
const ANSWERS: { sign: RegExp; final: boolean }[] = [
  {
    sign: /\[remote rejected\] \((failed to|cannot lock|unpacker error|unable to|Internal Server|timeout|failure\))/i,
    final: false,
  },
  { sign: /^!\t.*\[(remote )?rejected\]/m, final: true },
  { sign: /Permission to \S+ denied|Write access to repository not granted|returned error: 403/, final: true },
  { sign: /not allowed to push|marked as read.only|repository was archived/, final: true },
];

const NO_LOGIN = /could not read (?:Username|Password)|Authentication failed|Permission denied \(/;
const PUSH_OPTIONS = ['--porcelain', '--no-follow-tags', '--recurse-submodules=no'];

export const PUSH_FIX =
  "Let the token write the repository's contents, or give git a login that may: an SSH key, or on GitHub `gh auth setup-git`.";

/**
 * Pushes one of the mirror's commits to one branch of the remote, or on a board of the clone. It rewrites the branch
 * only with `replacing`, and only if it is still at that.
 */
export async function pushCommit(
  mirror: Mirror,
  branch: string,
  commit: string,
  replacing?: string,
): Promise<PushResult> {
  const { clone } = mirror;
  await copyToClone(mirror, commit);
  return clone.remote
    ? pushToRemote(clone, clone.remote, branch, commit, replacing)
    : moveBranch(clone, branch, commit, replacing);
}

/** Only if it is still at `commit`. */
export async function deleteRemoteBranch(clone: Clone, branch: string, commit: string): Promise<PushResult> {
  return clone.remote ? pushToRemote(clone, clone.remote, branch, '', commit) : { pushed: true };
}

/**
 * Why the remote would take no push of this new branch from this login. It sends no commit, so the remote's own rules
 * for branches have no say. A remote that cannot be reached throws.
 */
export async function pushProblem(clone: Clone, commit: string, branch: string): Promise<string | undefined> {
  const { git, remote } = clone;
  if (!remote) return undefined;
  const args = ['push', '--dry-run', ...PUSH_OPTIONS, remote, `${commit}:${local(branch)}`];
  const finished = await git.attempt(args, TRANSFER);
  if (finished.ok) return undefined;
  const answer = answerIn(finished);
  if (!isFinal(answer) && !NO_LOGIN.test(answer)) throw git.failure(args, { ...finished, stderr: answer });
  return `git may not push ${branch} to ${remote}: ${quotable(answer).replace(/\s+/g, ' ')}`;
}

export async function copyToClone(mirror: Mirror, commit: string): Promise<void> {
  const { clone } = mirror;
  await clone.alone(() => clone.git.run([...FETCH, '--no-tags', '--update-shallow', mirror.dir, commit], COPY));
  await deliverLargeFiles(mirror, splitLines(await mirror.git.run(['rev-list', commit, '--not', '--branches', '--'])));
}

/** As `pushCommit`, for a task's own work. */
export async function pushWork(
  mirror: Mirror,
  branch: string,
  commit: string,
  replacing?: string,
): Promise<PushResult> {
  const result = await pushCommit(mirror, branch, commit, replacing);
  if (result.pushed) await mirror.set(pushedRef(branch), commit);
  return result;
}

/** With no remote the local branch is the delivery, and it cannot move while the user has it checked out. */
export async function checkedOutBranch({ git }: Clone, ...patterns: string[]): Promise<string | undefined> {
  for (const [name, { checkedOutIn }] of await git.refs(...patterns.map(local))) {
    if (checkedOutIn)
      return `${name.slice(local('').length)} is checked out in ${checkedOutIn}; switch to another branch there`;
  }
  return undefined;
}

async function moveBranch(clone: Clone, branch: string, commit: string, replacing?: string): Promise<PushResult> {
  const { git } = clone;
  const head = await git.commitOf(local(branch));
  if (head === commit || (head && !replacing && (await git.isAncestor(commit, head)))) return { pushed: true };
  if (replacing ? head !== replacing : head && !(await git.isAncestor(head, commit))) {
    return { pushed: false, refusal: `${branch} has moved in ${git.dir} since the run began.` };
  }
  // No refusal, so that it is tried again by itself.
  const inUse = await checkedOutBranch(clone, branch);
  if (inUse) throw new Error(inUse);
  await git.run(['update-ref', '-m', 'delivered by ccloop', local(branch), commit, head ?? '']);
  return { pushed: true };
}

async function pushToRemote(
  clone: Clone,
  remote: string,
  branch: string,
  commit: string,
  replacing?: string,
): Promise<PushResult> {
  const { git } = clone;
  const lease = replacing ? [`--force-with-lease=${local(branch)}:${replacing}`] : [];
  const args = ['push', ...PUSH_OPTIONS, ...lease, remote, `${commit}:${local(branch)}`];
  const finished = await clone.alone(() => git.attempt(args, TRANSFER));
  if (finished.ok) return { pushed: true };

  const answer = answerIn(finished);
  if (!isFinal(answer)) throw git.failure(args, { ...finished, stderr: answer });
  if (commit && answer.includes('[rejected]') && (await isOnRemote(clone, branch, commit))) return { pushed: true };
  return { pushed: false, refusal: quotable(answer.replace(/^!\t\S+\t/gm, '')) };
}

function answerIn({ stdout, stderr }: Finished): string {
  return [...stdout.split('\n').filter((line) => line.startsWith('!')), stderr].join('\n');
}

function isFinal(answer: string): boolean {
  return ANSWERS.find(({ sign }) => sign.test(answer))?.final ?? false;
}

/** True when a push is repeated after a crash, and someone has built on the first one meanwhile. */
async function isOnRemote(clone: Clone, branch: string, commit: string): Promise<boolean> {
  await clone.fetch(branch);
  const head = await clone.git.commitOf(clone.published(branch));
  return head !== undefined && clone.git.isAncestor(commit, head);
}
