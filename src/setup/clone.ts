import { resolve } from 'node:path';
import { type Environment, type Finished, runProgram } from '../processes/spawn.ts';
import { hideSecrets } from '../secrets/secrets.ts';
import { appendLines } from '../storage/files.ts';
import { HOUR, SECOND } from '../text/time.ts';

export function git(cwd: string, args: string[], env: Environment, timeoutMs = 30 * SECOND): Promise<Finished> {
  return runProgram('git', args, {
    cwd,
    timeoutMs,
    env: { ...env, GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0' },
  });
}

/** What a git command prints, or nothing if it fails or prints nothing. */
export async function askGit(cwd: string, args: string[], env: Environment): Promise<string | undefined> {
  const { ok, stdout } = await git(cwd, args, env);
  return (ok && stdout.trim()) || undefined;
}

export function originOf(workdir: string, env: Environment): Promise<string | undefined> {
  return askGit(workdir, ['config', '--get', 'remote.origin.url'], env);
}

export async function clone(url: string, workdir: string, env: Environment): Promise<void> {
  const { ok, stderr } = await git('.', ['clone', '--quiet', '--', url, workdir], env, HOUR);
  if (!ok)
    throw new Error(`The clone failed. Check --clone-url and your git login.\n${hideSecrets(stderr.trim(), [])}`);
}

/** Has git ignore those of the files that are untracked, in this clone alone, so that no tracked file changes. */
export async function keepOutOfGit(workdir: string, files: string[], env: Environment): Promise<void> {
  const untracked = await git(workdir, ['ls-files', '-z', '--others', '--exclude-standard', '--', ...files], env);
  const excludes = await askGit(workdir, ['rev-parse', '--git-path', 'info/exclude'], env);
  if (!untracked.ok || !excludes) throw new Error(`git cannot read ${workdir}: ${untracked.stderr.trim()}`);
  const names = untracked.stdout.split('\0').filter(Boolean);
  const patterns = names.map((name) => `/${name.replace(/[\\*?[]/g, '\\$&')}`);
  if (patterns.length > 0) appendLines(resolve(workdir, excludes), patterns);
}
