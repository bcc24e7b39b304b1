import { randomUUID } from 'node:crypto';
import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf, fileAbove, leavesOf } from '../contents.ts';
import { type Git, splitZ } from '../git.ts';
import { isAmong, type Kept, NOTHING_KEPT, readStatus, type Status } from '../status.ts';
import type { SavedFile } from './manifest.ts';

/** How one repository, the checkout or a submodule in it, differs from the commit that it is to go back to. */
export interface Part {
  git: Git;
  /** Its place in the checkout: empty, or ending in a slash. */
  prefix: string;
  base: string;
  status: Status;
  /** The tracked files as they are now, if they or HEAD differ from the base. */
  tree?: string;
  pathspec: string[];
  /** Paths are relative to the checkout. */
  files: SavedFile[];
}

interface Difference {
  path: string;
  letter: string;
  wasSubmodule: boolean;
  isSubmodule: boolean;
}

const SUBMODULE_MODE = '160000';

/** Finds all that going back to `base` would destroy. It changes nothing that git status would show. */
export async function findChanges(git: Git, base: string, status: Status, kept: Kept, prefix = ''): Promise<Part[]> {
  const tree = status.edits.length > 0 || status.head !== base ? await treeOfFiles(git) : undefined;
  const pathspec = ['--', '.', ...kept.tracked.map((path) => `:(exclude,literal)${path}`)];
  const differences = tree ? parse(await git.run(['diff-tree', '-r', '-z', '--raw', base, tree, ...pathspec])) : [];
  const tracked = differences.filter(({ wasSubmodule, isSubmodule }) => !wasSubmodule && !isSubmodule);

  // Whatever stands where a tracked file must return is saved too, even if git ignores it.
  const displaced = differences
    .filter(({ letter, wasSubmodule, isSubmodule }) => letter === 'D' || wasSubmodule !== isSubmodule)
    .map(({ path }) => fileAbove(git.dir, path) ?? path);
  const untracked = new Set([...status.untracked, ...displaced].flatMap((path) => leavesOf(git.dir, path)));

  const files: SavedFile[] = [];
  const note = async (path: string, kind: SavedFile['kind']) =>
    files.push({ path: prefix + path, kind, digest: await digestOf(git.dir, path) });
  for (const { path, letter } of tracked) {
    await note(path, letter === 'A' ? 'added' : letter === 'D' ? 'deleted' : 'modified');
  }
  for (const path of untracked) if (!isAmong(path, kept.untracked)) await note(path, 'untracked');

  const parts: Part[] = [{ git, prefix, base, status, tree, pathspec, files }];
  const submodules = [...status.edits.filter((edit) => edit.submodule), ...differences.filter((d) => d.isSubmodule)];
  for (const path of new Set(submodules.map((submodule) => submodule.path))) {
    const inner = git.at(join(git.dir, path));
    if (displaced.includes(path) || !existsSync(join(inner.dir, '.git'))) continue;
    const recorded = await git.line(['rev-parse', `${base}:${path}`]);
    const innerStatus = await readStatus(inner, NOTHING_KEPT);
    // The checkout may record a commit that the submodule does not have.
    const innerBase = (await inner.attempt(['cat-file', '-e', recorded])).ok ? recorded : innerStatus.head;
    parts.push(...(await findChanges(inner, innerBase, innerStatus, NOTHING_KEPT, `${prefix}${path}/`)));
  }
  return parts;
}

async function treeOfFiles(git: Git): Promise<string> {
  const index = await git.line(['rev-parse', '--path-format=absolute', '--git-path', 'index']);
  const env = { GIT_INDEX_FILE: `${index}.ccloop-${randomUUID()}` };
  try {
    // git rereads the files that are as new as the index, so the copy must keep its time.
    cpSync(index, env.GIT_INDEX_FILE, { preserveTimestamps: true });
    await git.run(['add', '--update'], { env });
    return await git.line(['write-tree'], { env });
  } finally {
    rmSync(env.GIT_INDEX_FILE, { force: true });
  }
}

function parse(raw: string): Difference[] {
  const records = splitZ(raw);
  return records.flatMap((record, index) => {
    if (index % 2 === 1) return [];
    const [before, after, , , letter = ''] = record.slice(1).split(' ');
    const path = records[index + 1] ?? '';
    return { path, letter, wasSubmodule: before === SUBMODULE_MODE, isSubmodule: after === SUBMODULE_MODE };
  });
}
