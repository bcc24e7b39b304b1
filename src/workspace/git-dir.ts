// Writes a `.git` folder. An agent may have put anything there, so no link in it is followed.
import {
  copyFileSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { listFolder, readLossyText } from '../storage/files.ts';
import { foldersOf, statIn } from './contents.ts';
import { formatConfig, type GitConfig, type Template, USERS_ATTRIBUTES } from './template.ts';

export const LARGEST_CONFIG = 1024 * 1024;

/** What a task's repository is made from: the repository whose objects it borrows, and the user's settings. */
export interface Source {
  dir: string;
  template: Template;
}

export function hasGitDir(dir: string): boolean {
  return statIn(dir, '.git')?.isDirectory() === true;
}

/** Makes an empty repository around the files in `dir`, with HEAD detached at the commit. */
export function createGitDir(dir: string, source: Source, head: string): void {
  const gitDir = join(dir, '.git');
  const { info, links } = source.template;
  mkdirSync(join(gitDir, 'refs'), { recursive: true });
  for (const [name, text] of Object.entries(info)) put(gitDir, `info/${name}`, text);
  for (const [name, target] of Object.entries(links)) link(gitDir, name, target);
  resetGitDir(dir, source);
  put(gitDir, 'HEAD', `${head}\n`);
}

/** Takes out all that could make git run a program or look elsewhere. After this a person can safely work there. */
export function resetGitDir(dir: string, source: Source): void {
  const gitDir = join(dir, '.git');
  const shallow = readLossyText(join(source.dir, 'shallow'));
  // The user's own core.hooksPath may name a folder in the checkout.
  put(gitDir, 'config', formatConfig({ ...configOf(dir, source), 'core.hookspath': '/dev/null' }));
  put(gitDir, 'objects/info/alternates', `${join(source.dir, 'objects')}\n`);
  if (shallow) put(gitDir, 'shallow', shallow);
  const strays = ['hooks', 'commondir', 'config.worktree', ...(shallow ? [] : ['shallow'])];
  if (!statIn(gitDir, 'index')?.isFile()) strays.push('index');
  for (const name of strays) rmSync(join(gitDir, name), { recursive: true, force: true });
}

/** For a run: the user's hooks, or else the config and hooks that `saveHooks` put in `saved`. */
export function enableHooks(dir: string, source: Source, saved?: string): void {
  const gitDir = join(dir, '.git');
  const { hooks, hooksPath, links } = source.template;
  const savedConfig = saved && readLossyText(join(saved, 'config'));
  const config = { ...configOf(dir, source), ...(hooksPath && { 'core.hookspath': hooksPath }) };
  put(gitDir, 'config', savedConfig || formatConfig(config));
  for (const [name, target] of Object.entries(links)) link(gitDir, name, target);
  rmSync(join(gitDir, 'hooks'), { recursive: true, force: true });
  const from = savedConfig ? join(saved, 'hooks') : hooks;
  const names = statSync(from, { throwIfNoEntry: false })?.isDirectory() ? listFolder(from) : [];
  const isHook = (name: string): boolean => statSync(join(from, name), { throwIfNoEntry: false })?.isFile() === true;
  copyFiles(
    from,
    join(gitDir, 'hooks'),
    names.filter((name) => !name.endsWith('.sample') && isHook(name)),
  );
}

/** Keeps what a setup command made of the config and the hooks, as husky and pre-commit do. */
export function saveHooks(dir: string, saved: string): void {
  const gitDir = join(dir, '.git');
  const isFile = (path: string): boolean => statIn(dir, `.git/${path}`)?.isFile() === true;
  rmSync(saved, { recursive: true, force: true });
  if (!isFile('config') || statSync(join(gitDir, 'config')).size > LARGEST_CONFIG) return;
  const names = statIn(dir, '.git/hooks')?.isDirectory() ? listFolder(join(gitDir, 'hooks')) : [];
  copyFiles(
    join(gitDir, 'hooks'),
    join(saved, 'hooks'),
    names.filter((name) => isFile(`hooks/${name}`)),
  );
  copyFiles(gitDir, saved, ['config']);
}

/** Makes git ignore these paths, besides what the user's own rules do. */
export function ignorePaths(dir: string, { template }: Source, paths: string[]): void {
  const rules = paths.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&').replace(/[\r\n]/g, '?')}\n`);
  put(join(dir, '.git'), 'info/exclude', `${template.info.exclude ?? ''}${rules.join('')}`);
}

export function setOriginHead(dir: string, branch: string): void {
  put(join(dir, '.git'), 'refs/remotes/origin/HEAD', `ref: refs/remotes/origin/${branch}\n`);
}

function configOf(dir: string, { dir: origin, template }: Source): GitConfig {
  const { config, partialFilter } = template;
  return {
    'core.repositoryformatversion': '1',
    'core.attributesfile': join(dir, '.git/info', USERS_ATTRIBUTES),
    ...config,
    'remote.origin.url': origin,
    'remote.origin.fetch': '+refs/heads/*:refs/remotes/origin/*',
    'remote.origin.pushurl': '/dev/null/ccloop-does-the-pushing',
    ...(partialFilter && { 'remote.origin.promisor': 'true' }),
    'submodule.active': '.',
  };
}

function put(gitDir: string, path: string, text: string): void {
  for (const folder of foldersOf(path).filter((each) => !statIn(gitDir, each)?.isDirectory())) {
    rmSync(join(gitDir, folder), { force: true });
    mkdirSync(join(gitDir, folder));
  }
  const [file, draft] = [join(gitDir, path), join(gitDir, `${path}.ccloop`)];
  const stats = statIn(gitDir, path);
  if (stats?.isFile() && stats.size === Buffer.byteLength(text) && readFileSync(file, 'utf8') === text) return;
  for (const name of stats?.isDirectory() ? [draft, file] : [draft]) rmSync(name, { recursive: true, force: true });
  writeFileSync(draft, text, { flag: 'wx' });
  renameSync(draft, file);
}

function link(gitDir: string, name: string, target: string): void {
  if (!statIn(gitDir, name)) symlinkSync(target, join(gitDir, name));
}

function copyFiles(from: string, to: string, names: string[]): void {
  mkdirSync(to, { recursive: true });
  for (const name of names) copyFileSync(join(from, name), join(to, name));
}
