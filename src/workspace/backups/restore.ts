import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '../../text/errors.ts';
import { digestOf, fileAbove, leavesOf, statIn } from '../contents.ts';
import { type Git, quotable } from '../git.ts';
import { NOTHING_KEPT, readStatus, someOf } from '../status.ts';
import { unpack } from './archive.ts';
import {
  archivedIn,
  backupDir,
  backupsDir,
  CHANGED,
  PATCH,
  readManifest,
  type SavedFile,
  UNTRACKED,
} from './manifest.ts';

/**
 * Puts a backup's files into a folder, or refuses and writes none. A checkout gets the patch, so it may be at a later
 * commit; any other folder gets whole copies.
 */
export async function restoreBackup(stateDir: string, id: string, git: Git): Promise<{ restored: string[] }> {
  const { contents, files, base } = readManifest(stateDir, id);
  const folder = backupDir(stateDir, id);
  const { dir: to, env } = git;
  mkdirSync(to, { recursive: true });

  const tracked = contents.filter(({ kind }) => kind !== 'untracked');
  const isCheckout = existsSync(join(to, '.git'));
  const patched = isCheckout && (await lacking(to, tracked)).length > 0 ? tracked : [];
  const archives = isCheckout ? [UNTRACKED] : [CHANGED, UNTRACKED];
  const copied = archives.flatMap((archive) => archivedIn(archive, contents));

  const changed = [...(await editedAmong(git, patched)), ...inTheWay(to, await lacking(to, copied), patched)];
  if (changed.length > 0) {
    throw new Refusal(
      `Nothing was restored, since that would overwrite ${someOf(changed)} in ${to}. Move those aside, or restore into an empty folder.`,
    );
  }

  const unpacked = mkdtempSync(join(backupsDir(stateDir), '.restore-'));
  try {
    for (const archive of archives) {
      const held = archivedIn(archive, contents);
      if (held.length > 0) await unpack(join(folder, archive), unpacked, held, env);
    }
    if (patched.length > 0) await applyPatch(git, [join(folder, PATCH)], base.slice(0, 12));
    for (const { path } of await lacking(to, copied)) {
      if (statIn(to, path)?.isDirectory()) removeEmptyFolders(to, path);
      // Not cpSync, which on Node 26 fails for a link that leads nowhere.
      await cp(join(unpacked, path), join(to, path), { recursive: true, verbatimSymlinks: true, force: false });
    }
  } finally {
    rmSync(unpacked, { recursive: true, force: true });
  }
  return { restored: isCheckout ? files : copied.map(({ path }) => path).sort() };
}

async function lacking(root: string, files: SavedFile[]): Promise<SavedFile[]> {
  const result = [];
  for (const file of files) if ((await digestOf(root, file.path)) !== file.digest) result.push(file);
  return result;
}

async function editedAmong(git: Git, files: SavedFile[]): Promise<string[]> {
  if (files.length === 0) return [];
  const { edits, untracked } = await readStatus(git, NOTHING_KEPT);
  const edited = new Set([...edits.map(({ path }) => path), ...untracked]);
  return files.map(({ path }) => path).filter((path) => edited.has(path));
}

/** What stands at or above the places of these files, and will still stand there after the patch. */
function inTheWay(root: string, files: SavedFile[], patched: SavedFile[]): string[] {
  const going = new Set(patched.filter(({ kind }) => kind === 'deleted').map(({ path }) => path));
  const standing = files.flatMap(({ path }) => fileAbove(root, path) ?? leavesOf(root, path));
  return [...new Set(standing)].filter((path) => !going.has(path) && !statIn(root, path)?.isDirectory());
}

function removeEmptyFolders(root: string, path: string): void {
  if (leavesOf(root, path).every((leaf) => statIn(root, leaf)?.isDirectory()))
    rmSync(join(root, path), { recursive: true });
}

export async function applyPatch(git: Git, patches: string[], base: string): Promise<void> {
  const input = Buffer.concat(patches.map((patch) => readFileSync(patch)));
  const { ok, stderr } = await git.attempt(['apply', '--whitespace=nowarn'], { input });
  if (ok) return;
  throw new Refusal(
    `Nothing was restored, since the changes do not fit ${git.dir}. Check out ${base} there, or restore into an empty folder.\n${quotable(stderr)}`,
  );
}
