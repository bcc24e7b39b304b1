import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { listFolder } from '../storage/files.ts';
import type { Clone } from './clone.ts';
import { statIn } from './contents.ts';
import { type Git, quotable, splitZ } from './git.ts';
import { createGitDir } from './git-dir.ts';
import { isTrue, type Template } from './template.ts';

const GITS_OWN = /^(?:branches|ccloop|hooks|info|lfs|logs|modules|objects|refs|reftable|rr-cache|worktrees)$/;

/** Why a filter that the clone requires, such as git-crypt's, would fail in a task. It is tried on one of its files. */
export async function failingFilter(
  clone: Clone,
  template: Template,
  gitIn: (dir: string, read: string[]) => Git,
): Promise<string | undefined> {
  for (const [key, value] of Object.entries(template.config)) {
    const name = /^filter\.([\w.-]+)\.required$/.exec(key)?.[1];
    if (!name || name === 'lfs' || !isTrue(value)) continue;
    const [file] = splitZ(await clone.git.run(['ls-files', '-z', '--', `:(attr:filter=${name})`]));
    const failure = file && (await tryOn(file, clone, template, gitIn));
    if (!failure) continue;
    const folders = listFolder(clone.commonDir)
      .filter((entry) => !GITS_OWN.test(entry) && statIn(clone.commonDir, entry)?.isDirectory())
      .map((entry) => join(clone.commonDir, entry));
    const setting = folders.length > 0 ? `set SANDBOX_READ=${folders.join(',')}` : 'add what it reads to SANDBOX_READ';
    return `git's filter ${name} fails in a task's repository, which lacks its key or its files; to give them to the agent, ${setting} in .env (${failure})`;
  }
  return undefined;
}

async function tryOn(
  file: string,
  clone: Clone,
  template: Template,
  gitIn: (dir: string, read: string[]) => Git,
): Promise<string | undefined> {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'ccloop-filter-')));
  try {
    createGitDir(dir, { dir: clone.commonDir, template }, await clone.git.line(['rev-parse', 'HEAD']));
    const git = gitIn(dir, [join(clone.commonDir, 'objects')]);
    await git.run(['read-tree', 'HEAD']);
    // A file that is only staged is in no commit yet, and so in no task.
    if (!(await git.run(['--literal-pathspecs', 'ls-files', '--', file]))) return undefined;
    for (const command of ['checkout-index', 'hash-object']) {
      const { ok, stderr } = await git.attempt([command, '--', file]);
      if (!ok) return quotable(stderr).split('\n')[0];
    }
    return undefined;
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
