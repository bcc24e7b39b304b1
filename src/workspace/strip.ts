import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { secretsIn } from '../secrets/secrets.ts';
import { type Commit, commitTree, unpublishedCommits } from './commits.ts';
import { type Git, joinZ, splitZ } from './git.ts';
import type { Mirror } from './mirror.ts';
import { someOf } from './status.ts';
import { type Violation, violationsIn } from './violations.ts';

interface Scan {
  commits: Commit[];
  violations: Violation[];
  isClean: boolean;
}

/**
 * Makes the unpublished commits up to `head` again, without the files that fail the scan and with no secret in a
 * message: removing them in a later commit would publish them all the same. Gives the files that `head` loses.
 */
export async function stripFiles(
  mirror: Mirror,
  head: string,
  forbidden: string[],
): Promise<{ commit: string; files: string[] }> {
  const { git } = mirror;
  const { commits, violations, isClean } = await scan(mirror, head, forbidden);
  if (isClean) return { commit: head, files: [] };

  const remade = new Map<string, string>();
  let held: Violation[] = [];
  for (const commit of commits) {
    held = await heldBy(git, commit, violations);
    // A merge that lacks the other side's version of a file would undo that side's work, so it stops being a merge.
    const kept = held.some(({ joins }) => joins) ? commit.parents.slice(0, 1) : commit.parents;
    const parents = kept.map((parent) => remade.get(parent) ?? parent);
    remade.set(commit.id, await remake(mirror, { ...commit, parents, tree: await treeWithout(git, commit, held) }));
  }
  return { commit: remade.get(head) ?? head, files: [...new Set(held.map(({ path }) => path))] };
}

/** The last look before a push, at the very objects that it would send. */
export async function objectionToPush(mirror: Mirror, head: string): Promise<string | undefined> {
  const { violations, isClean } = await scan(mirror, head);
  const files = someOf([...new Set(violations.map(({ path }) => path))]);
  const where = files ? `${files}. ALLOW_FILES in the policy lets a file through` : 'a commit message';
  return isClean ? undefined : `ccloop's scan found a secret, a huge file or a link that points outside, in ${where}.`;
}

async function scan(mirror: Mirror, head: string, forbidden: string[] = []): Promise<Scan> {
  const commits = await unpublishedCommits(mirror.git, head);
  const ids = commits.map(({ id }) => id);
  const builtOn = commits.flatMap(({ parents }) => parents.filter((parent) => !ids.includes(parent)));
  const violations = ids.length > 0 ? await violationsIn(mirror, ids, [...new Set(builtOn)], forbidden) : [];
  const known = mirror.scanRules.secrets;
  const isClean = violations.length === 0 && commits.every(({ message }) => secretsIn(message, known).length === 0);
  return { commits, violations, isClean };
}

async function heldBy(git: Git, { tree }: Commit, violations: Violation[]): Promise<Violation[]> {
  const files = new Set(splitZ(await git.run(['ls-tree', '-r', '-z', '--full-tree', tree])));
  return violations.filter(({ path, to }) => files.has(`${to.mode} blob ${to.blob}\t${path}`));
}

async function treeWithout(git: Git, { tree }: Commit, violations: Violation[]): Promise<string> {
  const undone = violations.map(({ path, from }) => `${from.mode} ${from.blob}\t${path}`);
  const index = join(git.dir, `index-${randomUUID()}`);
  const env = { GIT_INDEX_FILE: index };
  await git.run(['read-tree', tree], { env });
  await git.run(['update-index', '-z', '--index-info'], { env, input: joinZ(undone) });
  return git.line(['write-tree'], { env }).finally(() => rmSync(index));
}

/** A commit that changes nothing any more is left out. */
async function remake({ git, scanRules: { secrets } }: Mirror, commit: Commit): Promise<string> {
  const { parents, tree, env, message } = commit;
  const [first, ...others] = parents;
  if (first && others.length === 0 && (await git.line(['rev-parse', `${first}^{tree}`])) === tree) return first;
  const input = secretsIn(message, secrets).reduce((text, secret) => text.replaceAll(secret, '[redacted]'), message);
  return git.line(commitTree(commit), { env, input });
}
