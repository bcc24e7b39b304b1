// Reads the commits that are not published yet, and makes them again.
import { type Git, splitZ } from './git.ts';

const FORMAT = ['%H', '%P', '%T', '%an', '%ae', '%aI', '%cn', '%ce', '%cI', '%B'].join('%x00');
const PEOPLE = ['AUTHOR', 'COMMITTER'].flatMap((role) =>
  ['NAME', 'EMAIL', 'DATE'].map((part) => `GIT_${role}_${part}`),
);

export interface Commit {
  id: string;
  parents: string[];
  tree: string;
  /** Its author and committer, as git's variables. */
  env: Record<string, string | undefined>;
  message: string;
}

/** Parents first. */
export async function readCommits(git: Git, range: string[]): Promise<Commit[]> {
  const order = ['--topo-order', '--reverse', '--no-show-signature'];
  const fields = splitZ(await git.run(['log', '-z', `--format=${FORMAT}`, ...order, ...range, '--']));
  const commits: Commit[] = [];
  while (fields.length > 0) {
    const [id = '', parents = '', tree = ''] = fields.splice(0, 3);
    const env = Object.fromEntries(PEOPLE.map((variable) => [variable, fields.shift()]));
    commits.push({ id, parents: parents.split(' ').filter(Boolean), tree, env, message: fields.shift() ?? '' });
  }
  return commits;
}

export function unpublishedCommits(git: Git, head: string): Promise<Commit[]> {
  return readCommits(git, [head, '--not', '--branches', '--glob=refs/ccloop/pushed', '--glob=refs/ccloop/parents']);
}

/** The arguments of the git command that makes the commit, given its `env`, and its message as input. */
export function commitTree({ tree, parents }: Commit): string[] {
  return ['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])];
}
