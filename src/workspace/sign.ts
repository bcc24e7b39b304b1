// Signs commits in the mirror, so that the key never enters a sandbox.
import { MINUTE } from '../text/time.ts';
import { commitTree, unpublishedCommits } from './commits.ts';
import { quotable } from './git.ts';
import type { Mirror } from './mirror.ts';
import { isTrue } from './template.ts';

const SIGNING_SETTINGS = /^(?:gpg\.|user\.signingkey$)/;

/** Where the user's git signs, makes the unpublished commits up to `head` again with their signature. Gives the head. */
export async function signCommits({ git, template }: Mirror, head: string): Promise<string> {
  if (!isTrue(template.clone['commit.gpgsign'])) return head;
  const settings = Object.entries(template.clone)
    .filter(([key]) => SIGNING_SETTINGS.test(key))
    .flatMap(([key, value]) => ['-c', `${key}=${value}`]);
  // A forge checks the signature against the committer.
  const signer = {
    GIT_COMMITTER_NAME: git.env.GIT_COMMITTER_NAME ?? template.config['committer.name'] ?? template.config['user.name'],
    GIT_COMMITTER_EMAIL:
      git.env.GIT_COMMITTER_EMAIL ?? template.config['committer.email'] ?? template.config['user.email'],
  };

  const signed = new Map<string, string>();
  for (const commit of await unpublishedCommits(git, head)) {
    const [headers = ''] = (await git.run(['cat-file', 'commit', commit.id])).split('\n\n', 1);
    if (/^gpgsig/m.test(headers) && !commit.parents.some((parent) => signed.has(parent))) continue;
    const parents = commit.parents.map((parent) => signed.get(parent) ?? parent);
    const call = { env: { ...commit.env, ...signer }, input: commit.message, timeoutMs: MINUTE };
    const { ok, stdout, stderr } = await git.attempt([...settings, ...commitTree({ ...commit, parents }), '-S'], call);
    if (!ok) throw new Error(`Your git signs its commits, and cannot now. Is the key unlocked? ${quotable(stderr)}`);
    signed.set(commit.id, stdout.trim());
  }
  return signed.get(head) ?? head;
}
