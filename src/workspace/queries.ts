import { posix } from 'node:path';
import type { Bench } from './bench.ts';
import { isSameFolder } from './contents.ts';
import { splitZ } from './git.ts';
import { local, type Repository } from './repository.ts';

export async function freeBranchOf(repo: Repository, task: string): Promise<string> {
  const first = `ai/issue-${task}`;
  const inTheWay = [local('ai'), repo.published('ai')];
  // As patterns, these also match every branch under `ai/`.
  const refs = await repo.refs(...inTheWay);
  if (inTheWay.some((name) => refs.has(name))) {
    throw new Error(`git cannot make the branch ${first} beside one named ai. Rename that branch.`);
  }
  for (let number = 1; ; number++) {
    const branch = number === 1 ? first : `${first}-${number}`;
    if (!refs.has(local(branch)) && !refs.has(repo.published(branch))) return branch;
  }
}

/** With no remote the local branch is the delivery, and it cannot move while the user has it checked out. */
export async function lentBranch({ repo, git, task }: Bench): Promise<string | undefined> {
  const first = local(`ai/issue-${task}`);
  for (const [name, { checkedOutIn }] of await repo.refs(first, `${first}-[0-9]`, `${first}-[0-9][0-9]`)) {
    if (checkedOutIn && !isSameFolder(checkedOutIn, git.dir)) {
      return `${name.slice(local('').length)} is checked out in ${checkedOutIn}; switch to another branch there`;
    }
  }
  return undefined;
}

export async function readFileAt(repo: Repository, branch: string, path: string): Promise<string | undefined> {
  const input = `${repo.published(branch)}:${posix.normalize(path)}\n`;
  const output = await repo.git.run(['cat-file', '--batch', '--follow-symlinks'], { input });
  const header = /^[0-9a-f]+ blob \d+\n\ufeff?/.exec(output)?.[0];
  return header && output.slice(header.length, -1);
}

/** The subjects of those that change something, oldest first. */
export async function commitsBetween(repo: Repository, from: string, to: string): Promise<string[]> {
  const range = `${await repo.startOf(from)}..${await repo.tipOf(to)}`;
  return splitZ(
    await repo.git.run(['log', '-z', '--reverse', '--no-show-signature', '--format=%s', range, '--', ':/']),
  );
}

/** What the branch changes since it left the base, in a form that `git apply` takes whatever the user's settings. */
export async function diffOf(repo: Repository, base: string, branch: string, binary: boolean): Promise<string> {
  const plain = ['--no-color', '--no-ext-diff', '--no-textconv', '--src-prefix=a/', '--dst-prefix=b/', '--unified=3'];
  const range = `${await repo.startOf(base)}...${await repo.tipOf(branch)}`;
  return repo.git.run(['-c', 'core.quotePath=false', 'diff', ...plain, ...(binary ? ['--binary'] : []), range, '--']);
}
