import { readFileSync, readlinkSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { statIn } from './contents.ts';
import type { Git } from './git.ts';

const LARGEST_FILE = 10 * 1024 * 1024;

const SECRET_NAMES = [
  /^\.env(\..+)?(?<!\.(example|sample|template|dist|defaults))$/i,
  /^id_(rsa|dsa|ecdsa|ed25519)$/,
  /\.(p12|pfx|jks|keystore)$/i,
  /^\.(netrc|pgpass|pypirc|git-credentials|credentials\.json)$/,
];

/** Narrower than the filter for posted text: a false match here keeps a source file out of a pull request. */
const SECRET_TEXTS = [
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n){1,4}[\w+/:-]{9,80}/g,
  /\bgh[pousr]_[A-Za-z0-9]{36}/g,
  /\bgithub_pat_\w{40}/g,
  /\bsk-(?:ant|proj)-[\w-]{30}/g,
  /\bAKIA(?![A-Z0-9]{9}EXAMPLE)[A-Z0-9]{16}\b/g,
  /\bxox[abprs]-\d[\w-]{20}/g,
  /\bnpm_[A-Za-z0-9]{36}/g,
];
const SECRET_VARIABLE = /(TOKEN|SECRET|PASSWORD|API_KEY)$/;

/** Whether ccloop may commit this file unseen: no secret, nothing huge, no link out, no repository of its own. */
export async function mayCommit(git: Git, path: string, isNew: boolean): Promise<boolean> {
  const stats = statIn(git.dir, path);
  if (stats?.isSymbolicLink()) {
    const target = readlinkSync(join(git.dir, path));
    return !isAbsolute(target) && join(dirname(path), target).split('/')[0] !== '..';
  }
  if (!stats?.isFile() || stats.size > LARGEST_FILE) return false;
  if (isNew && SECRET_NAMES.some((name) => name.test(basename(path)))) return false;

  const secrets = secretsIn(readFileSync(join(git.dir, path), 'utf8'), git);
  if (secrets.length === 0) return true;
  const committed = isNew ? '' : (await git.attempt(['cat-file', 'blob', `HEAD:${path}`])).stdout;
  return secrets.every((secret) => committed.includes(secret));
}

function secretsIn(text: string, { env }: Git): string[] {
  const known = Object.entries(env).flatMap(([name, value = '']) =>
    SECRET_VARIABLE.test(name) && value.length >= 12 && text.includes(value) ? value : [],
  );
  return [...known, ...SECRET_TEXTS.flatMap((pattern) => text.match(pattern) ?? [])];
}
