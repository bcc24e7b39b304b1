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
import type { Workspace, WorkspaceOptions } from './workspace.ts';

const MOST_FILES = 1000;
const MOST_MB = 100;
const LARGEST_SETTINGS = 256 * 1024;

/** What no task may be given, whatever a pattern says. */
interface Private {
  folders: readonly string[];
  token: string | undefined;
}

export class CopiedFiles {
  /** What the agent or the tests could repeat from the files, and must not be published. */
  secrets: string[] = [];
  readonly #workspace: Workspace;
  readonly #options: WorkspaceOptions;

  constructor(workspace: Workspace, options: WorkspaceOptions) {
    this.#workspace = workspace;
    this.#options = options;
  }

  /** Those that are asked for, and the hooks. */
  async list(): Promise<string[]> {
    const [workspace, { sandbox, stateDir, token }] = [this.#workspace, this.#options];
    const { hooksPath } = await workspace.template();
    const included = await workspace.readOnDefaultBranch('.worktreeinclude');
    const listed = included?.split(/[\r\n]/).map((line) => line.trim()) ?? [];
    const patterns = [...listed, ...(workspace.policy.COPY_FILES ?? []), ...(hooksPath ? [`/${hooksPath}`] : [])]
      .filter((pattern) => pattern && !pattern.startsWith('#'))
      .map((pattern) => pattern.replace(/^\/?\.\//, '/'));
    if (patterns.length === 0) return [];
    const kept = { folders: [stateDir, ...sandbox.options.hidden()], token };
    return findFilesToCopy(await workspace.clone(), patterns, kept);
  }

  /** From then on no pushed commit may gain one. */
  async learnSecrets(): Promise<string[]> {
    // Whatever keeps the files from being listed keeps them from being copied, and is reported then.
    const files = await this.list().catch(() => []);
    if (files.length > 0) this.secrets = secretsOfFiles(await this.#workspace.clone(), files);
    return this.secrets;
  }
}

/** The files that git ignores in the clone, and that match these patterns of the kind that `.gitignore` has. */
async function findFilesToCopy({ git }: Clone, patterns: string[], kept: Private): Promise<string[]> {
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

function secretsOfFiles({ git }: Clone, files: string[]): string[] {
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
