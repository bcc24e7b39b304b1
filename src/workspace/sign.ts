// Signs commits in the mirror, so that the key never enters a sandbox.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../processes/spawn.ts';
import { MINUTE } from '../text/time.ts';
import type { Clone } from './clone.ts';
import { commitTree, unpublishedCommits } from './commits.ts';
import { type Git, quotable } from './git.ts';
import type { Mirror } from './mirror.ts';
import { isTrue, type Template } from './template.ts';

const SIGNING_SETTINGS = /^(?:gpg\.|user\.signingkey$)/;

/** Where the user's git signs, makes the unpublished commits up to `head` again with their signature. Gives the head. */
export async function signCommits({ git, template }: Mirror, head: string): Promise<string> {
  if (!signs(template)) return head;
  const settings = Object.entries(template.clone)
    .filter(([key]) => SIGNING_SETTINGS.test(key))
    .flatMap(([key, value]) => ['-c', `${key}=${value}`]);
  // A forge checks the signature against the committer.
  const signer = identityOf(git, template, 'COMMITTER');

  const signed = new Map<string, string>();
  for (const commit of await unpublishedCommits(git, head)) {
    const [headers = ''] = (await git.run(['cat-file', 'commit', commit.id])).split('\n\n', 1);
    if (/^gpgsig/m.test(headers) && !commit.parents.some((parent) => signed.has(parent))) continue;
    const parents = commit.parents.map((parent) => signed.get(parent) ?? parent);
    const call = { env: { ...commit.env, ...signer }, input: commit.message, timeoutMs: MINUTE };
    const { ok, stdout, stderr } = await git.attempt([...settings, ...commitTree({ ...commit, parents }), '-S'], call);
    if (!ok) throw new Error(cannotSign(stderr));
    signed.set(commit.id, stdout.trim());
  }
  return signed.get(head) ?? head;
}

/** Signs an empty commit, in a scratch folder of objects. */
export async function signingProblem({ git }: Clone, template: Template): Promise<string | undefined> {
  if (!signs(template)) return undefined;
  const objects = mkdtempSync(join(tmpdir(), 'ccloop-sign-'));
  const people = { ...identityOf(git, template, 'AUTHOR'), ...identityOf(git, template, 'COMMITTER') };
  const call = { env: { ...people, GIT_OBJECT_DIRECTORY: objects }, input: '', timeoutMs: MINUTE };
  try {
    const { ok, stderr } = await git.attempt(['commit-tree', '-S', await git.line(['mktree'], call)], call);
    return ok ? undefined : cannotSign(stderr);
  } finally {
    rmSync(objects, { recursive: true });
  }
}

/** The user's name and address, as git's variables. */
export function identityOf({ env }: Git, { config }: Template, role: 'AUTHOR' | 'COMMITTER'): Environment {
  const of = (part: string) =>
    env[`GIT_${role}_${part.toUpperCase()}`] ?? config[`${role.toLowerCase()}.${part}`] ?? config[`user.${part}`];
  return { [`GIT_${role}_NAME`]: of('name'), [`GIT_${role}_EMAIL`]: of('email') };
}

function signs(template: Template): boolean {
  return isTrue(template.clone['commit.gpgsign']);
}

function cannotSign(stderr: string): string {
  return `git signs your commits, and cannot now; unlock the key, or correct user.signingkey (${quotable(stderr)})`;
}
