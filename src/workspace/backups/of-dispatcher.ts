// AI Dispatcher's backups: an archive of untracked files, a patch, or a folder of those. None has a manifest.
import { existsSync, lstatSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '../../processes/spawn.ts';
import { listFolder, readLossyText } from '../../storage/files.ts';
import { Refusal } from '../../text/errors.ts';
import { isoTime } from '../../text/time.ts';
import { fileAbove, leavesOf, statIn } from '../contents.ts';
import type { Git } from '../git.ts';
import { someOf } from '../status.ts';
import { unpack } from './archive.ts';
import { type Backup, backupDir, backupsDir, MANIFEST } from './manifest.ts';
import { applyPatch } from './restore.ts';

const ARCHIVE = /\.(?:tar|tar\.gz|tgz)$/;
const PATCH = /\.(?:patch|diff)$/;

/** Its `files` are the archives and patches themselves, since a list must not wait for tar. */
export function findDispatcherBackup(stateDir: string, id: string): Backup | undefined {
  const [path, folder] = [backupDir(stateDir, id), backupsDir(stateDir)];
  if (!existsSync(path) || existsSync(join(path, MANIFEST))) return undefined;
  const files = leavesOf(folder, id);
  if (!files.some((file) => ARCHIVE.test(file) || PATCH.test(file))) return undefined;
  return {
    id,
    task: /issue-(\d+)/.exec(id)?.[1],
    cause: 'made by AI Dispatcher',
    createdAt: isoTime(lstatSync(path).mtimeMs),
    bytes: files.reduce((sum, file) => sum + lstatSync(join(folder, file)).size, 0),
    files,
  };
}

/** Its patches, and the names of the files in its archives. */
export function describeDispatcherBackup(stateDir: string, backup: Backup, env: Environment): Promise<string> {
  const patches = partsOf(stateDir, backup, PATCH).map((patch) => readLossyText(patch));
  return unpacked(stateDir, backup, env, async (_, paths) =>
    [...patches, ...paths.map((path) => `new file ${path}\n`)].join(''),
  );
}

/** Overwrites nothing. */
export function restoreDispatcherBackup(stateDir: string, backup: Backup, git: Git): Promise<{ restored: string[] }> {
  const { dir: to, env } = git;
  return unpacked(stateDir, backup, env, async (from, paths) => {
    const standing = paths.filter((path) => fileAbove(to, path) || statIn(to, path));
    if (standing.length > 0) {
      throw new Refusal(
        `Nothing was restored, since that would overwrite ${someOf(standing)} in ${to}. Move those aside.`,
      );
    }
    mkdirSync(to, { recursive: true });
    const patches = partsOf(stateDir, backup, PATCH).filter((patch) => lstatSync(patch).size > 0);
    if (patches.length > 0) await applyPatch(git, patches, 'the branch that they were made on');
    for (const path of paths) await cp(join(from, path), join(to, path), { recursive: true, verbatimSymlinks: true });
    return { restored: [...backup.files.filter((file) => PATCH.test(file)), ...paths] };
  });
}

async function unpacked<T>(
  stateDir: string,
  backup: Backup,
  env: Environment,
  use: (folder: string, paths: string[]) => Promise<T>,
): Promise<T> {
  const scratch = mkdtempSync(join(backupsDir(stateDir), '.unpacked-'));
  try {
    for (const archive of partsOf(stateDir, backup, ARCHIVE)) await unpack(archive, scratch, [], env);
    return await use(
      scratch,
      listFolder(scratch).flatMap((name) => leavesOf(scratch, name)),
    );
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function partsOf(stateDir: string, { files }: Backup, kind: RegExp): string[] {
  return files.filter((file) => kind.test(file)).map((file) => join(backupsDir(stateDir), file));
}
