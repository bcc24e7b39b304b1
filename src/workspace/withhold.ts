import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Bench } from './bench.ts';
import { type Git, joinZ, splitZ } from './git.ts';
import type { Opened } from './notes.ts';
import { secretsIn } from './screen.ts';
import { type Unfit, unfitIn } from './unfit.ts';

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

/**
 * Makes a run's unpublished commits again, without the files that fail the screen and with no secret in a message:
 * removing them in a later commit would publish them all the same. Returns those that the last commit had. They
 * stay staged, so that the next sweep takes them even if git ignores them.
 */
export async function withhold(bench: Bench, opened: Opened, since: string, base: string): Promise<string[]> {
  const { git, repo } = bench;
  const commits = await commitsAfter(git, [since, ...opened.known, repo.published(base), '--remotes']);
  if (commits.length === 0) return [];
  const ids = commits.map(({ id }) => id);
  const builtOn = commits.flatMap(({ parents }) => parents.filter((parent) => !ids.includes(parent)));
  const unfit = await unfitIn(git, ids, [...new Set([since, ...builtOn])]);
  if (unfit.length === 0 && commits.every(({ message }) => secretsIn(message, git).length === 0)) return [];

  const remade = new Map<string, string>();
  const index = join(repo.gitDirOf(git.dir), 'ccloop-index');
  let held: Unfit[] = [];
  for (const commit of commits) {
    held = await heldBy(git, commit, unfit);
    // A merge that lacks the other side's version of a file would undo that side's work, so it stops being a merge.
    const kept = held.some(({ joins }) => joins) ? commit.parents.slice(0, 1) : commit.parents;
    const parents = kept.map((parent) => remade.get(parent) ?? parent);
    remade.set(commit.id, await remake(git, { ...commit, parents, tree: await treeWithout(git, commit, held, index) }));
  }
  const { head, branch } = await bench.status();
  // A branch that the agent wandered to may be the user's, and must not be moved.
  if (branch !== opened.branch) await git.run(['update-ref', '--no-deref', 'HEAD', head]);
  await git.run(['reset', '--quiet', '--soft', remade.get(head) ?? head, '--']);
  return [...new Set(held.map(({ path }) => path))];
}

/** Parents first. */
async function commitsAfter(git: Git, known: string[]): Promise<Commit[]> {
  const order = ['--topo-order', '--reverse', '--ignore-missing', '--no-show-signature'];
  const fields = splitZ(await git.run(['log', '-z', `--format=${FORMAT}`, ...order, 'HEAD', '--not', ...known, '--']));
  const commits: Commit[] = [];
  while (fields.length > 0) {
    const [id = '', parents = '', tree = ''] = fields.splice(0, 3);
    const env = Object.fromEntries(PEOPLE.map((variable) => [variable, fields.shift()]));
    commits.push({ id, parents: parents.split(' ').filter(Boolean), tree, env, message: fields.shift() ?? '' });
  }
  return commits;
}

async function heldBy(git: Git, { tree }: Commit, unfit: Unfit[]): Promise<Unfit[]> {
  const files = new Set(splitZ(await git.run(['ls-tree', '-r', '-z', '--full-tree', tree])));
  return unfit.filter(({ path, to }) => files.has(`${to.mode} blob ${to.blob}\t${path}`));
}

async function treeWithout(git: Git, { tree }: Commit, unfit: Unfit[], index: string): Promise<string> {
  const undone = unfit.map(({ path, from }) => `${from.mode} ${from.blob}\t${path}`);
  const env = { GIT_INDEX_FILE: index };
  rmSync(`${index}.lock`, { force: true });
  await git.run(['read-tree', tree], { env });
  await git.run(['update-index', '-z', '--index-info'], { env, input: joinZ(undone) });
  return git.line(['write-tree'], { env }).finally(() => rmSync(index));
}

/** A commit that changes nothing any more is left out. */
async function remake(git: Git, { parents, tree, env, message }: Commit): Promise<string> {
  const [first, ...others] = parents;
  if (first && others.length === 0 && (await git.line(['rev-parse', `${first}^{tree}`])) === tree) return first;
  const input = secretsIn(message, git).reduce((text, secret) => text.replaceAll(secret, '[redacted]'), message);
  return git.line(['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])], { env, input });
}
