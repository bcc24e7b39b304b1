import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { MINUTE } from '../workflow/time.ts';
import { quotable } from './git.ts';
import { local, type Repository } from './repository.ts';

export type PushResult = { pushed: true } | { pushed: false; refusal: string };

const TRANSFER = { timeoutMs: 5 * MINUTE };

/** The first that matches says whether the remote's answer is final. Anything else is worth another try. */
const ANSWERS: { sign: RegExp; final: boolean }[] = [
  {
    sign: /\[remote rejected\] \((failed to|cannot lock|unpacker error|unable to|Internal Server|timeout)/i,
    final: false,
  },
  { sign: /^!\t.*\[(remote )?rejected\]/m, final: true },
  { sign: /Permission to \S+ denied|Write access to repository not granted|returned error: 403/, final: true },
  { sign: /not allowed to push|marked as read.only|repository was archived/, final: true },
];

export async function fetchBranches(repo: Repository): Promise<void> {
  if (!repo.remote) return;
  const options = ['--quiet', '--prune', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
  // The refspec is spelled out because a single-branch clone would fetch no task's branch.
  const args = ['fetch', ...options, repo.remote, `+${local('*')}:${repo.published('*')}`];
  await repo.alone(() => repo.git.run(args, TRANSFER));
}

/** Pushes one commit to one branch. It rewrites the branch only with `replacing`, and only if it is still at that. */
export async function pushCommit(
  repo: Repository,
  branch: string,
  commit: string,
  replacing?: string,
): Promise<PushResult> {
  const { git, remote } = repo;
  if (!remote) return { pushed: true };
  // Large files are uploaded by a pre-push hook, and no hook runs here.
  if (existsSync(join(repo.commonDir, 'lfs', 'objects'))) await git.run(['lfs', 'push', remote, commit]);

  const lease = replacing ? [`--force-with-lease=${local(branch)}:${replacing}`] : [];
  const options = ['--porcelain', '--no-follow-tags', '--recurse-submodules=no', ...lease];
  const args = ['push', ...options, remote, `${commit}:${local(branch)}`];
  const finished = await repo.alone(() => git.attempt(args, TRANSFER));
  if (finished.ok) return { pushed: true };

  const verdicts = finished.stdout.split('\n').filter((line) => line.startsWith('!'));
  const answer = [...verdicts, finished.stderr].join('\n');
  if (!ANSWERS.find(({ sign }) => sign.test(answer))?.final) throw git.failure(args, { ...finished, stderr: answer });
  if (answer.includes('[rejected]') && (await isOnRemote(repo, branch, commit))) return { pushed: true };
  return { pushed: false, refusal: quotable(answer.replace(/^!\t\S+\t/gm, '')) };
}

/** True when a push is repeated after a crash, and someone has built on the first one meanwhile. */
async function isOnRemote(repo: Repository, branch: string, commit: string): Promise<boolean> {
  await fetchBranches(repo);
  const head = (await repo.refs(repo.published(branch))).get(repo.published(branch));
  return head !== undefined && repo.git.isAncestor(commit, head.commit);
}

/** Why the repository's large files could not be checked out, if it has any. */
export async function missingLfs({ git }: Repository): Promise<string | undefined> {
  const used = await git.holds(['grep', '--quiet', '--cached', '^[^#]*filter=lfs', '--', ':(glob)**/.gitattributes']);
  if (!used || (await git.attempt(['lfs', 'version'])).ok) return undefined;
  return "the repository uses Git LFS, and git-lfs is not on ccloop's PATH; install it, then run ccloop service install";
}
