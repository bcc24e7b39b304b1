// What must not enter a pull request unseen: secrets, huge files and links that lead out of the checkout.
import { readFileSync, readlinkSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { secretsIn } from '../secrets/secrets.ts';
import { statIn } from './contents.ts';
import type { Git } from './git.ts';

export const LARGEST_FILE = 10 * 1024 * 1024;

const SECRET_NAMES = [
  /^\.env(\..+)?(?<!\.(example|sample|template|dist|defaults))$/i,
  /^id_(rsa|dsa|ecdsa|ed25519)$/,
  /\.(p12|pfx|jks|keystore)$/i,
  /^\.(netrc|pgpass|pypirc|git-credentials|credentials\.json)$/,
];

/** Whether ccloop may commit this file of the checkout. A repository of its own is left out too. */
export async function mayCommit(git: Git, path: string, isNew: boolean, known: string[]): Promise<boolean> {
  const stats = statIn(git.dir, path);
  if (stats?.isSymbolicLink()) return !leadsOutside(path, readlinkSync(join(git.dir, path)));
  if (!stats?.isFile() || stats.size > LARGEST_FILE || (isNew && hasSecretName(path))) return false;
  return !(await gainsSecret(git, readFileSync(join(git.dir, path), 'utf8'), ['HEAD'], known));
}

export function leadsOutside(link: string, target: string): boolean {
  return isAbsolute(target) || join(dirname(link), target).split('/')[0] === '..';
}

export function hasSecretName(path: string): boolean {
  return SECRET_NAMES.some((name) => name.test(basename(path)));
}

/** Whether the text holds a secret that no file of these commits does. A test's dummy token may be moved or merged. */
export async function gainsSecret(git: Git, text: string, commits: string[], known: string[]): Promise<boolean> {
  // git looks at one line at a time.
  const lines = secretsIn(text, known).flatMap((secret) => secret.match(/\S.*/g) ?? []);
  if (lines.length === 0 || commits.length === 0) return lines.length > 0;
  const grep = ['grep', '--text', '--only-matching', '-h', '--no-color', '-F', '-f', '-', ...commits, '--'];
  const { stdout } = await git.attempt(grep, { input: lines.join('\n') });
  return lines.some((line) => !stdout.includes(line));
}
