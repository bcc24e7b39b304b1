// A submodule is a repository like its task's: it borrows the mirror's objects, so that it needs no network or login.
import { existsSync, rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import { statIn } from './contents.ts';
import { FETCH, type Git, splitZ } from './git.ts';
import { createGitDir, hasGitDir, type Source } from './git-dir.ts';
import { type IndexEntry, readIndex } from './index-entries.ts';
import { COPY, type Mirror } from './mirror.ts';
import { provide } from './provide.ts';
import { type GitConfig, parseConfig } from './template.ts';

/** A repository that has submodules, as the base branch describes it. What an agent writes there is never fetched. */
interface Parent {
  /** The commit whose `.gitmodules` counts. */
  trusted: string;
  url: string;
  /** Where the user's clone keeps it. */
  gitDir: string;
  config: GitConfig;
}

/** The submodules in the index, as their paths and commits. */
export function submodulesIn(index: IndexEntry[]): Map<string, string> {
  return new Map(index.filter(({ mode }) => mode === '160000').map(({ path, object }) => [path, object]));
}

/** A submodule has the user's identity and filters, but not the sparse patterns and ignore rules of its parent. */
export function submoduleSource({ dir, template }: Mirror): Source {
  return {
    dir,
    template: { ...template, info: {}, links: {}, config: { ...template.config, 'core.sparsecheckout': 'false' } },
  };
}

/** Brings the submodules to the commits that HEAD records. git refuses where that would overwrite an edit. */
export async function updateSubmodules(git: Git, mirror: Mirror, base: string): Promise<void> {
  const { clone, template } = mirror;
  const url = template.clone['remote.origin.url'] ?? clone.git.dir;
  await update(git, mirror, { trusted: base, url, gitDir: clone.gitDir, config: template.clone });
}

async function update(git: Git, mirror: Mirror, parent: Parent): Promise<void> {
  if (!statIn(git.dir, '.gitmodules')) return;
  for (const [path, commit] of submodulesIn(await readIndex(git))) {
    // A sparse checkout may leave it out.
    if (!statIn(git.dir, path)?.isDirectory()) continue;
    const module = await describe(mirror, parent, path);
    if (module === 'unwanted') continue;
    // One that the task added or moved to a commit that nobody has stays as it is.
    if (!(await fetchCommit(mirror, commit, module))) continue;
    await provide(mirror, commit).catch(() => {});

    const inner = git.at(join(git.dir, path));
    if (hasGitDir(inner.dir) && statIn(inner.dir, '.git/index')) {
      if ((await inner.line(['rev-parse', 'HEAD'])) !== commit)
        await inner.run(['checkout', '--quiet', '--detach', commit, '--']);
    } else if (!statIn(inner.dir, '.git')?.isFile()) {
      rmSync(join(inner.dir, '.git'), { recursive: true, force: true });
      createGitDir(inner.dir, submoduleSource(mirror), commit);
      await inner.run(['reset', '--quiet', '--hard']);
    }
    await update(inner, mirror, module ?? { ...parent, trusted: '' });
  }
}

async function describe({ git }: Mirror, parent: Parent, path: string): Promise<Parent | 'unwanted' | undefined> {
  if (!parent.trusted) return undefined;
  const listed = await git.attempt(['config', '--list', '-z', '--no-includes', `--blob=${parent.trusted}:.gitmodules`]);
  const modules = parseConfig(splitZ(listed.stdout));
  const name = Object.entries(modules).flatMap(
    ([key, value]) => (value === path && /^submodule\.(.+)\.path$/.exec(key)?.[1]) || [],
  )[0];
  const setting = (key: string): string | undefined =>
    parent.config[`submodule.${name}.${key}`] ?? modules[`submodule.${name}.${key}`];
  const url = name && setting('url');
  if (!name || !url || name.split('/').includes('..')) return undefined;
  if (setting('update') === 'none') return 'unwanted';
  const trusted = (await git.attempt(['rev-parse', '--verify', '--quiet', `${parent.trusted}:${path}`])).stdout.trim();
  return { trusted, url: resolveUrl(parent.url, url), gitDir: join(parent.gitDir, 'modules', name), config: {} };
}

/** Whether the mirror has the commit now. It throws if the base itself needs one that cannot be had. */
async function fetchCommit(mirror: Mirror, commit: string, module: Parent | undefined): Promise<boolean> {
  const ref = `refs/ccloop/submodules/${commit}`;
  if ((await mirror.git.commitOf(ref)) || (await mirror.has(commit))) return true;
  if (!module) return false;
  const fetch = (from: string, refspec: string, fromUser: string) =>
    mirror.git.attempt([...FETCH, '--no-tags', '--update-shallow', '--', from, refspec], {
      ...COPY,
      env: { GIT_PROTOCOL_FROM_USER: fromUser },
    });
  if (existsSync(module.gitDir) && (await fetch(module.gitDir, `${commit}:${ref}`, '1')).ok) return true;
  if ((await fetch(module.url, `${commit}:${ref}`, '0')).ok) return true;
  // An old server gives no commit by its id.
  const last = await fetch(module.url, `+refs/heads/*:${ref}-branches/*`, '0');
  if (await mirror.has(commit)) return true;
  if (commit !== module.trusted) return false;
  throw mirror.git.failure(['fetch'], {
    ...last,
    stderr: `The submodule at ${module.url} does not give commit ${commit}. ${last.stderr}`,
  });
}

/** As git does it, `../lib.git` is the sibling of the parent's own address. */
export function resolveUrl(parent: string, url: string): string {
  if (!/^\.\.?\//.test(url)) return url;
  const [, host = '', path = ''] = /^(\w[\w+]*:\/\/[^/]*|[^/]+:)?(.*)$/s.exec(parent) ?? [];
  return host + posix.join(path, url);
}
