// The ignored files of the user's checkout that each task gets a copy of.
import { copyFileSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { secretValuesIn } from '../secrets/secret-files.ts';
import { isWithin } from '../storage/paths.ts';
import { Refusal } from '../text/errors.ts';
import { CACHE_NAMES } from './bulk.ts';
import type { Clone } from './clone.ts';
import { fileAbove, statIn } from './contents.ts';
import { type Git, splitZ } from './git.ts';

const MOST_FILES = 1000;
const MOST_MB = 100;
const LARGEST_SETTINGS = 256 * 1024;

/** What no task may be given, whatever a pattern says. */
export interface Private {
  folders: readonly string[];
  token: string | undefined;
}

/** The files that git ignores in the clone, and that match these patterns of the kind that `.gitignore` has. */
export async function findFilesToCopy({ git }: Clone, patterns: string[], kept: Private): Promise<string[]> {
  if (patterns.length === 0) return [];
  const rules = patterns.map((pattern) => `--exclude=${pattern}`);
  const unnamed = CACHE_NAMES.filter((name) => !patterns.some((pattern) => pattern.includes(name)));
  const skipped = unnamed.map((name) => `:(exclude,glob)**/${name}/**`);
  const matches = await git.run(['ls-files', '-z', '--others', '--ignored', ...rules, '--', ...skipped]);
  const ignored = splitZ((await git.attempt(['check-ignore', '-z', '--stdin'], { input: matches })).stdout);

  const folders = kept.folders.filter((folder) => !isWithin(git.dir, folder));
  const statOf = (path: string) => statSync(join(git.dir, path), { throwIfNoEntry: false });
  const files = ignored.filter(
    (path) => statOf(path)?.isFile() && !folders.some((folder) => isWithin(join(git.dir, path), folder)),
  );
  const bytes = files.reduce((sum, path) => sum + (statOf(path)?.size ?? 0), 0);
  if (files.length > MOST_FILES || bytes > MOST_MB * 1024 * 1024) {
    throw new Refusal(
      `COPY_FILES and .worktreeinclude match more than ${MOST_FILES} files or ${MOST_MB} MB. Name fewer, and let SETUP_COMMAND make the rest.`,
    );
  }
  return files.filter((path) => !kept.token || !readFileSync(join(git.dir, path)).includes(kept.token));
}

/** What the agent or the tests could repeat from these files, and must not be published. */
export function secretsOfFiles({ git }: Clone, files: string[]): string[] {
  const paths = files.map((path) => join(git.dir, path)).filter((path) => statSync(path).size <= LARGEST_SETTINGS);
  return [...new Set(paths.flatMap((path) => secretValuesIn(readFileSync(path, 'utf8'))))];
}

/** Copies them into git's folder, except those that it tracks. No link there is followed. */
export async function copyFilesInto(git: Git, clone: Clone, files: string[]): Promise<void> {
  if (files.length === 0) return;
  const tracked = new Set(splitZ(await git.run(['--literal-pathspecs', 'ls-files', '-z', '--', ...files])));
  for (const path of files) {
    if (tracked.has(path) || fileAbove(git.dir, path) || statIn(git.dir, path)?.isDirectory()) continue;
    const target = join(git.dir, path);
    mkdirSync(dirname(target), { recursive: true });
    rmSync(target, { force: true });
    copyFileSync(join(clone.git.dir, path), target);
  }
}
