// Which git hooks a task's repository has. They are the project's code, so they run only as a confined command.
import { accessSync, constants, readFileSync } from 'node:fs';
import { isAbsolute, join, normalize, resolve } from 'node:path';
import { shellWord } from '../text/shell-word.ts';
import type { Checkout } from './checkout.ts';
import { statIn } from './contents.ts';
import { local } from './git.ts';
import { enableHooks, LARGEST_CONFIG } from './git-dir.ts';

export const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg'];

/** Turns on the hooks that a run gets, and gives the paths of those among `names` that exist. */
export function turnOnHooks({ dir, mirror, notes }: Checkout, names: string[] = []): string[] {
  const { hooksPath } = notes.read();
  enableHooks(dir, mirror, notes.hooksDir);
  if (hooksPath && hooksIn(dir, [...COMMIT_HOOKS, 'pre-push']).length === 0)
    enableHooks(dir, { dir: mirror.dir, template: { ...mirror.template, hooksPath } });
  return hooksIn(dir, names);
}

/** An agent that installs the project's packages may turn on its hooks, as husky does. From then on they count. */
export async function noteProjectHooks({ dir, mirror, notes }: Checkout, base: string): Promise<void> {
  const hooksPath = hooksPathOf(dir);
  if (!hooksPath || isAbsolute(hooksPath) || hooksPath === notes.read().hooksPath) return;
  const [folder] = normalize(hooksPath).split('/');
  if ((await mirror.git.attempt(['cat-file', '-e', `${base}:${folder}`])).ok) notes.amend({ hooksPath });
}

/** The shell command that asks the pre-push hook, as `git push` would. Nothing if there is no such hook. */
export async function prePushCommand(checkout: Checkout, branch: string, commit: string): Promise<string | undefined> {
  const { mirror } = checkout;
  const [hook] = checkout.exists() ? turnOnHooks(checkout, ['pre-push']) : [];
  if (!hook) return undefined;
  const published = (await mirror.git.commitOf(local(branch))) ?? '0'.repeat(commit.length);
  const update = [local(branch), commit, local(branch), published].join(' ');
  // ccloop sends the large files itself.
  return `echo ${shellWord(update)} | GIT_LFS_SKIP_PUSH=1 ${shellWord(hook)} origin ${shellWord(mirror.dir)}`;
}

function hooksIn(dir: string, names: string[]): string[] {
  return names.map((name) => resolve(dir, hooksPathOf(dir) ?? '.git/hooks', name)).filter(isProgram);
}

function hooksPathOf(dir: string): string | undefined {
  const stats = statIn(dir, '.git/config');
  if (!stats?.isFile() || stats.size > LARGEST_CONFIG) return undefined;
  const config = readFileSync(join(dir, '.git/config'), 'utf8');
  return [...config.matchAll(/^\s*hookspath *= *"?([^"\n]+)/gim)].at(-1)?.[1];
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
