// What must not enter a pull request unseen: secrets, huge files and links that lead out of the checkout.
import { readFileSync, readlinkSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { isSecretVariable } from '../workflow/secrets.ts';
import { statIn } from './contents.ts';
import type { Git } from './git.ts';

export const LARGEST_FILE = 10 * 1024 * 1024;

const SECRET_NAMES = [
  /^\.env(\..+)?(?<!\.(example|sample|template|dist|defaults))$/i,
  /^id_(rsa|dsa|ecdsa|ed25519)$/,
  /\.(p12|pfx|jks|keystore)$/i,
  /^\.(netrc|pgpass|pypirc|git-credentials|credentials\.json)$/,
];

/** Narrower than the filter for posted text: a false match here keeps a source file out of a pull request. */
const SECRET_TEXTS = [
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?=.{0,200}?[A-Za-z0-9+/]{40})(?:(?:\s|\\n){1,40}[\w+/=:,-]{9,8000}){1,200}/gs,
  /\bgh[pousr]_[A-Za-z0-9]{36}/g,
  /\bgithub_pat_\w{40}/g,
  /\bsk-(?:ant|proj)-[\w-]{30}/g,
  /\bAKIA(?![A-Z0-9]{9}EXAMPLE)[A-Z0-9]{16}\b/g,
  /\bxox[abprs]-\d[\w-]{20}/g,
  /\bnpm_[A-Za-z0-9]{36}/g,
];
const PLACEHOLDER = /x{8}|0{8}|[-_]your[-_]/i;

/** Whether ccloop may commit this file of the checkout. A repository of its own is left out too. */
export async function mayCommit(git: Git, path: string, isNew: boolean): Promise<boolean> {
  const stats = statIn(git.dir, path);
  if (stats?.isSymbolicLink()) return !leadsOutside(path, readlinkSync(join(git.dir, path)));
  if (!stats?.isFile() || stats.size > LARGEST_FILE || (isNew && hasSecretName(path))) return false;
  return !(await gainsSecret(git, readFileSync(join(git.dir, path), 'utf8'), ['HEAD']));
}

export function leadsOutside(link: string, target: string): boolean {
  return isAbsolute(target) || join(dirname(link), target).split('/')[0] === '..';
}

export function hasSecretName(path: string): boolean {
  return SECRET_NAMES.some((name) => name.test(basename(path)));
}

/** Whether the text holds a secret that no file of these commits does. A test's dummy token may be moved or merged. */
export async function gainsSecret(git: Git, text: string, commits: string[]): Promise<boolean> {
  // git looks at one line at a time.
  const lines = secretsIn(text, git).flatMap((secret) => secret.match(/\S.*/g) ?? []);
  if (lines.length === 0) return false;
  const grep = ['grep', '--text', '--only-matching', '-h', '--no-color', '-F', '-f', '-', ...commits, '--'];
  const { stdout } = await git.attempt(grep, { input: lines.join('\n') });
  return lines.some((line) => !stdout.includes(line));
}

export function secretsIn(text: string, { env }: Git): string[] {
  const known = Object.entries(env).flatMap(([name, value = '']) =>
    isSecretVariable(name) && value.length >= 12 && !namesFile(name, value) && text.includes(value) ? value : [],
  );
  const shaped = SECRET_TEXTS.flatMap((pattern) => text.match(pattern) ?? []);
  return [...known, ...shaped.filter((found) => !PLACEHOLDER.test(found))];
}

function namesFile(variable: string, value: string): boolean {
  return /_(FILE|PATH|DIR)$/i.test(variable) || /^[\w./~-]+\.[a-z]{2,4}$/.test(value);
}
