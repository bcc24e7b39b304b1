// What must not enter a pull request unseen: secrets, huge files and links that lead out of the checkout.
import { readFileSync, readlinkSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import ignore from 'ignore';
import { isUnreadableSecretFile, secretLinesIn } from '../secrets/secret-files.ts';
import { secretsIn } from '../secrets/secrets.ts';
import { statIn } from './contents.ts';
import type { Git } from './git.ts';

export const LARGEST_FILE = 10 * 1024 * 1024;

/** Bounded, since a regular expression cannot repeat a group millions of times. */
const WIDE_TEXT = /(?:[\t-~]\0{1,3}){7,100000}[\t-~]?/g;

export interface ScanRules {
  /** ccloop's own. No pushed commit may hold one of these values. */
  secrets: string[];
  /** Whether `ALLOW_FILES` names the path, so that only those values are looked for in it. */
  allows(path: string): boolean;
}

/** The globs are read as lines of a `.gitignore`. */
export function scanRules(secrets: string[], allowFiles: readonly string[]): ScanRules {
  const globs = allowFiles.map((glob) => glob.replace(/^\.\//, '/'));
  const allowed = ignore({ ignorecase: false, allowRelativePaths: true }).add(globs);
  return { secrets, allows: (path) => allowed.ignores(path) };
}

/** Whether ccloop may commit this file of the checkout. A repository of its own is left out too. */
export async function mayCommit(git: Git, path: string, rules: ScanRules): Promise<boolean> {
  const stats = statIn(git.dir, path);
  if (stats?.isSymbolicLink()) return rules.allows(path) || !leadsOutside(path, readlinkSync(join(git.dir, path)));
  if (!stats?.isFile()) return false;
  // The scan of the commit looks into a huge file that is allowed.
  if (stats.size > LARGEST_FILE) return rules.allows(path);
  const text = readFileSync(join(git.dir, path), 'utf8');
  if (!(await gainsSecret(git, { path, text }, ['HEAD'], rules))) return true;
  const blob = await git.line(['hash-object', '--', path]);
  return (await git.run(['ls-tree', '-r', '--full-tree', 'HEAD'])).includes(blob);
}

export function leadsOutside(link: string, target: string): boolean {
  return isAbsolute(target) || join(dirname(link), target).split('/')[0] === '..';
}

/** Whether the file holds a secret that no file of these commits does. A test's dummy token may be moved or merged. */
export async function gainsSecret(
  git: Git,
  { path, text }: { path: string; text: string },
  commits: string[],
  { secrets, allows }: ScanRules,
): Promise<boolean> {
  if (!allows(path) && isUnreadableSecretFile(path, text)) return true;
  const readable = withWideText(text);
  const lines = allows(path)
    ? linesOf(secrets.filter((secret) => readable.includes(secret.trim())))
    : linesOf([...secretsIn(readable, secrets), ...secretLinesIn(path, readable)]);
  if (lines.length === 0 || commits.length === 0) return lines.length > 0;
  const grep = ['grep', '--text', '--only-matching', '-h', '--no-color', '-F', '-f', '-', ...commits, '--'];
  const { stdout } = await git.attempt(grep, { input: lines.join('\n') });
  const known = [stdout];
  // git does not search UTF-16, so the file's own earlier versions are read.
  for (const commit of readable === text ? [] : commits)
    known.push(withWideText((await git.attempt(['cat-file', 'blob', `${commit}:${path}`])).stdout));
  return lines.some((line) => !known.some((earlier) => earlier.includes(line)));
}

/** Adds what stands in it as UTF-16 or UTF-32. That needs no byte order mark, and may be only a part, as in a log. */
function withWideText(text: string): string {
  if (!text.includes('\0')) return text;
  const wide = text.match(WIDE_TEXT) ?? [];
  return [text, ...wide.map((part) => part.replaceAll('\0', ''))].join('\n');
}

/** For a blob that is too large to read into memory. */
export async function holdsOwnSecret(git: Git, blob: string, { secrets }: ScanRules): Promise<boolean> {
  // In UTF-16 a zero byte stands between the characters.
  const patternOf = (line: string) => [...line].map((one) => one.replace(/[$()*+.?[\\^{|]/, '\\$&')).join('[^ -~]?');
  const input = linesOf(secrets).map(patternOf).join('\n');
  return input !== '' && git.holds(['grep', '--text', '--quiet', '-E', '-f', '-', blob, '--'], { input });
}

/** git looks at one line at a time. */
function linesOf(secrets: string[]): string[] {
  return secrets.flatMap((secret) => secret.match(/\S.*/g) ?? []);
}
