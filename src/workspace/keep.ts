// Takes commits out of a task's repository and into the mirror, where no run can change them.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { FETCH, type Git, joinLines, local } from './git.ts';
import { keepLargeFiles } from './lfs.ts';
import { COPY, type Mirror } from './mirror.ts';

/** git cannot read a task's repository, or what it reads is not the task's history. The message says which. */
export class Damage extends Error {}

const BAD_OBJECTS =
  /fsck|corrupt|bad (?:object|tree|pack)|did not (?:send|receive)|not a git repo|not appear to be a git/i;
const DISK_FULL = /No space left|quota exceeded/i;

/** Copies HEAD, the branches and the stash, and gives their commits by their names in the task's repository. */
export async function keepRefs(mirror: Mirror, git: Git, task: string): Promise<Map<string, string>> {
  const root = refsOf(task);
  await fetchFrom(
    mirror,
    git,
    ['--prune'],
    [`+HEAD:${root}/HEAD`, `+${local('*')}:${root}/${local('*')}`, `+refs/stash*:${root}/refs/stash*`],
  );
  await keepLargeFiles(mirror, git.dir);
  return new Map([...(await mirror.git.refs(root))].map(([name, { commit }]) => [name.slice(root.length + 1), commit]));
}

/** Copies the commits up to one ref, and gives its commit. The agent may still be at work. */
export async function copyOut(mirror: Mirror, git: Git, ref = 'HEAD'): Promise<string> {
  const temporary = `refs/ccloop/copying/${randomUUID()}`;
  await fetchFrom(mirror, git, [], [`${ref}:${temporary}`]);
  const commit = await mirror.git.line(['rev-parse', temporary]);
  await mirror.git.run(['update-ref', '-d', temporary]);
  return commit;
}

/** For when a task's repository goes. What only its other branches had gets a ref that a person can find. */
export async function forgetRefs(mirror: Mirror, task: string): Promise<void> {
  const refs = await mirror.git.refs(refsOf(task));
  if (refs.size === 0) return;
  for (const commit of new Set([...refs.values()].map((ref) => ref.commit))) await rescue(mirror, task, commit);
  await mirror.git.run(['update-ref', '--stdin'], {
    input: joinLines([...refs.keys()].map((name) => `delete ${name}`)),
  });
}

export async function rescue(mirror: Mirror, task: string, commit: string): Promise<void> {
  if (await isOnlyHere(mirror, commit)) await mirror.set(`refs/ccloop/rescued/${task}-${commit.slice(0, 8)}`, commit);
}

/** Whether no lasting ref has the commit. */
export async function isOnlyHere(mirror: Mirror, commit: string): Promise<boolean> {
  const lasting = [
    '--branches',
    ...['work', 'pushed', 'rescued', 'submodules'].map((name) => `--glob=refs/ccloop/${name}`),
  ];
  return (await mirror.git.line(['rev-list', '-1', commit, '--not', ...lasting, '--'])) !== '';
}

async function fetchFrom(mirror: Mirror, git: Git, options: string[], refspecs: string[]): Promise<void> {
  const from = [`--upload-pack=${git.uploadPack()}`, pathToFileURL(join(git.dir, '.git')).href];
  const args = ['-c', 'fetch.fsckObjects=true', ...FETCH, '--no-tags', ...options, ...from, ...refspecs];
  const finished = await mirror.git.attempt(args, COPY);
  if (finished.ok) return;
  if (BAD_OBJECTS.test(finished.stderr) && !DISK_FULL.test(finished.stderr))
    throw new Damage('it has commits that git finds broken');
  throw git.failure(args, finished);
}

export function refsOf(task: string): string {
  return `refs/ccloop/tasks/${task}`;
}
