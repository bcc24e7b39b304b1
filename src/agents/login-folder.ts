// A refresh replaces the token's file by renaming another, so the whole folder of the login must be writable inside.
// Everything else in it is covered. A mount cannot cover a link or a missing name, so those are checked after the run.
import { lstatSync, mkdirSync, readlinkSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod';
import type { Environment } from '../processes/spawn.ts';
import type { Rule } from '../sandbox/access.ts';
import { entriesOf, open, realOf, statOf } from '../sandbox/links.ts';
import type { OwnFolder } from './own-folder.ts';

export const LOGIN = '/run/login';

/** What was at each path that no mount covers: a link's target, a file, or nothing. */
export const Uncovered = z.array(
  z.object({ path: z.string(), link: z.string().optional(), exists: z.boolean(), isToken: z.boolean().optional() }),
);
export type Uncovered = z.infer<typeof Uncovered>;

export function paysByKey({ keys }: OwnFolder, env: Environment): boolean {
  return keys.some((name) => env[name]);
}

export function hasTokenFile({ tokenFile }: OwnFolder, outside: string): boolean {
  return statOf(join(outside, tokenFile)) !== undefined;
}

export function openLogin(folder: OwnFolder, outside: string): { rules: Rule[]; uncovered: Uncovered } {
  const { tokenFile, settings, guarded, transcripts } = folder;
  // An empty one is made for each setting that the user lacks, so that it can be covered and the agent cannot add it.
  for (const [name, text] of Object.entries({ ...settings, [transcripts]: undefined })) {
    const path = join(outside, name);
    if (stateOf(path).exists) continue;
    if (text === undefined) mkdirSync(path, { recursive: true });
    else writeFileSync(path, text, { flag: 'a', mode: 0o600 });
  }
  const token = stateOf(join(outside, tokenFile));
  const others = entriesOf(outside)
    .filter((path) => !basename(path).startsWith(tokenFile) && !path.endsWith('.lock'))
    .map(stateOf);
  const covered = others.filter(({ link }) => link === undefined);
  const missing = guarded.map((name) => stateOf(join(outside, name))).filter(({ exists }) => !exists);
  return {
    rules: [
      ...(token.link ? open('write', realOf(token.path)) : []),
      { kind: 'write', path: LOGIN, source: outside },
      ...covered.map(({ path }): Rule => ({ kind: 'hide', path: join(LOGIN, basename(path)), source: realOf(path) })),
    ],
    uncovered: [...others.filter(({ link }) => link !== undefined), ...missing, { ...token, isToken: true }],
  };
}

/** Puts back what was there before the run. What took its place is renamed, since the user may have made it. */
export function restoreLogin(uncovered: Uncovered, suffix: string): string[] {
  return uncovered.flatMap((before) => {
    const { path } = before;
    const now = stateOf(path);
    if (now.link === before.link && (before.exists || !now.exists)) return [];
    // A refresh may turn a link into a file, and that file is then the only valid login.
    if (before.isToken && now.link === undefined) return [];
    if (now.exists) renameSync(path, `${path}${suffix}`);
    if (before.link) symlinkSync(before.link, path);
    return [path];
  });
}

function stateOf(path: string): Uncovered[number] {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return { path, link: stats?.isSymbolicLink() ? readlinkSync(path) : undefined, exists: stats !== undefined };
}
