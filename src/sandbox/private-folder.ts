// A task's home is the agent's to change between runs, so nothing here follows a link in it.
import { chmodSync, lstatSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isFolder, type Table } from './table.ts';

/** Makes the table's private folders, and in them its files, links and mount points. */
export function preparePrivateFolders(table: Table): void {
  for (const row of table.rows) {
    if (row.kind === 'private' && row.source) mkdirSync(row.source, { recursive: true, mode: 0o700 });
    const entry = table.privateEntryOf(row);
    if (!entry) continue;
    const { folder, name } = entry;
    if (row.kind === 'link') symlinkSync(row.target, clearEntry(folder, name));
    else if (row.kind === 'file') writeFileSync(clearEntry(folder, name), row.text, { flag: 'wx', mode: 0o600 });
    else if (isFolder(row)) makeFolders(folder, name);
    else writeFileSync(clearEntry(folder, name), '', { flag: 'wx' });
  }
}

/** The path of `name` in the folder, with nothing at it and only real folders on the way. */
export function clearEntry(folder: string, name: string): string {
  makeFolders(folder, dirname(name));
  const path = join(folder, name);
  rmSync(path, { recursive: true, force: true });
  return path;
}

export function makeFolders(folder: string, name: string): void {
  let path = folder;
  for (const part of ['.', ...name.split('/')]) {
    path = join(path, part);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) {
      rmSync(path, { force: true });
      mkdirSync(path, { recursive: true, mode: 0o700 });
    } else if ((stats.mode & 0o700) !== 0o700) {
      chmodSync(path, 0o700);
    }
  }
}
