import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { secretsIn } from '../secrets/secrets.ts';
import { type Git, joinZ, splitZ } from './git.ts';
import type { Mirror } from './mirror.ts';
import { someOf } from './status.ts';
import { type Violation, violationsIn } from './violations.ts';

const FORMAT = ['%H', '%P', '%T', '%an', '%ae', '%aI', '%cn', '%ce', '%cI', '%B'].join('%x00');
const PEOPLE = ['AUTHOR', 'COMMITTER'].flatMap((role) =>
  ['NAME', 'EMAIL', 'DATE'].map((part) => `GIT_${role}_${part}`),
);

interface Commit {
  id: string;
  parents: string[];
  tree: string;
  /** Its author and committer, as git's variables. */
  env: Record<string, string | undefined>;
  message: string;
}

interface Scan {
  commits: Commit[];
  violations: Violation[];
  isClean: boolean;
}

/**
 * Makes the unpublished commits up to `head` again, without the files that fail the scan and with no secret in a
 * message: removing them in a later commit would publish them all the same. Gives the files that `head` loses.
 */
export async function stripFiles(mirror: Mirror, head: string): Promise<{ commit: string; files: string[] }> {
  const { git } = mirror;
  const { commits, violations, isClean } = await scan(mirror, head);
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

async function scan(mirror: Mirror, head: string): Promise<Scan> {
  const commits = await unpublishedCommits(mirror.git, head);
  const ids = commits.map(({ id }) => id);
  const builtOn = commits.flatMap(({ parents }) => parents.filter((parent) => !ids.includes(parent)));
  const violations = ids.length > 0 ? await violationsIn(mirror, ids, [...new Set(builtOn)]) : [];
  const known = mirror.scanRules.secrets;
  const isClean = violations.length === 0 && commits.every(({ message }) => secretsIn(message, known).length === 0);
  return { commits, violations, isClean };
}

/** Parents first. */
async function unpublishedCommits(git: Git, head: string): Promise<Commit[]> {
  const order = ['--topo-order', '--reverse', '--no-show-signature'];
  const published = ['--branches', '--glob=refs/ccloop/pushed'];
  const fields = splitZ(
    await git.run(['log', '-z', `--format=${FORMAT}`, ...order, head, '--not', ...published, '--']),
  );
  const commits: Commit[] = [];
  while (fields.length > 0) {
    const [id = '', parents = '', tree = ''] = fields.splice(0, 3);
    const env = Object.fromEntries(PEOPLE.map((variable) => [variable, fields.shift()]));
    commits.push({ id, parents: parents.split(' ').filter(Boolean), tree, env, message: fields.shift() ?? '' });
  }
  return commits;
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
async function remake(
  { git, scanRules: { secrets } }: Mirror,
  { parents, tree, env, message }: Commit,
): Promise<string> {
  const [first, ...others] = parents;
  if (first && others.length === 0 && (await git.line(['rev-parse', `${first}^{tree}`])) === tree) return first;
  const input = secretsIn(message, secrets).reduce((text, secret) => text.replaceAll(secret, '[redacted]'), message);
  return git.line(['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])], { env, input });
}
