// An agent's own folder, such as ~/.claude, as the sandbox shows it: the task's own, with the user's settings in it.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import type { Environment } from '../processes/spawn.ts';
import type { Rule } from '../sandbox/access.ts';
import { contains, entriesOf, orNothing, realOf, statOf } from '../sandbox/links.ts';

export interface OwnFolder {
  /** The variable that names the folder, and its name in the home otherwise. */
  variable: string;
  name: string;
  tokenFile: string;
  /** The variables that pay instead of a stored login. */
  keys: readonly string[];
  /** The user's settings, each with a content that changes nothing. A folder has none. */
  settings: Readonly<Record<string, string | undefined>>;
  /** Files that would take effect too, but have no such content. */
  guarded: readonly string[];
  /** The folder in it that holds the conversations. */
  transcripts: string;
}

export interface Placement {
  env: Environment;
  /** The home's path inside. */
  home: string;
  privateDir: string;
  /** The conversation that the run continues. */
  resume?: string;
  /** The folder in which a person will use the agent's interactive program. */
  attachedIn?: string;
}

export interface Located {
  outside: string;
  inside: string;
}

export function locate({ variable, name }: OwnFolder, { env, home }: Placement): Located {
  const usersHome = env.HOME || home;
  const outside = env[variable] || join(usersHome, name);
  return { outside, inside: contains(usersHome, outside) ? join(home, relative(usersHome, outside)) : realOf(outside) };
}

export function ownFolderRules(folder: OwnFolder, placement: Placement): Rule[] {
  const { outside, inside } = locate(folder, placement);
  const kept = join(placement.privateDir, folder.name);
  return [
    { kind: 'private', path: inside, source: kept },
    ...Object.keys(folder.settings).flatMap((name) => showSetting(join(outside, name), join(inside, name))),
    ...newerTranscripts(folder, outside, kept, placement.resume).map(
      (name): Rule => ({ kind: 'file', path: join(inside, name), text: readFileSync(join(outside, name), 'utf8') }),
    ),
  ];
}

/**
 * A folder that is the task's own, at `name` in its home, with some of the user's from `outside`. It suits a program that
 * writes its tokens in place: only those files are opened, and nothing need be made or checked around them.
 */
export function homeFolderRules(
  { home, privateDir }: Placement,
  name: string,
  outside: string,
  { settings = [], tokens = [] }: { settings?: string[]; tokens?: string[] },
): Rule[] {
  const inside = join(home, name);
  return [
    { kind: 'private', path: inside, source: join(privateDir, name) },
    ...settings.flatMap((each) => showSetting(join(outside, each), join(inside, each))),
    ...tokens
      .filter((each) => statOf(join(outside, each))?.isFile())
      .map((each): Rule => ({ kind: 'write', path: join(inside, each), source: realOf(join(outside, each)) })),
  ];
}

/** A folder is shown entry by entry: a skill is often a link to elsewhere, and Codex keeps `.system` up to date itself. */
export function showSetting(outside: string, inside: string): Rule[] {
  const paths = statOf(outside)?.isDirectory() ? entriesOf(outside) : [outside];
  return paths
    .filter((path) => statOf(path) && basename(path) !== '.system')
    .map((path) => ({ kind: 'read', path: join(inside, relative(outside, path)), source: realOf(path) }));
}

/** A run with no sandbox left its conversation in the account's folder. */
function newerTranscripts({ transcripts }: OwnFolder, outside: string, kept: string, session?: string): string[] {
  if (!session) return [];
  const names = orNothing(() => readdirSync(join(outside, transcripts), { recursive: true, encoding: 'utf8' })) ?? [];
  const changedAt = (root: string, name: string): number => statOf(join(root, name))?.mtimeMs ?? 0;
  return names
    .filter((name) => basename(name).endsWith(`${session}.jsonl`))
    .map((name) => join(transcripts, name))
    .filter((name) => changedAt(outside, name) > changedAt(kept, name));
}
