import { lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { unhurried } from '../processes/unhurried.ts';
import { listFolder } from '../storage/files.ts';
import { DAY } from '../text/time.ts';

const KEEP_STREAMS = 14 * DAY;
const KEEP_FOLDERS = 90 * DAY;

/** Removes old runs' raw streams, and much later their prompts and logs. Records stay, and so do backups. */
export async function pruneRuns(stateDir: string, now: number, unfinished: string[]): Promise<void> {
  const runs = join(stateDir, 'runs');
  const ageOf = (path: string) => now - (lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? now);

  for await (const id of unhurried(listFolder(runs))) {
    if (id.endsWith('.json')) continue;
    const folder = join(runs, id);
    if (!isFolder(folder)) continue;
    // A folder with no record beside it is another program's, and has no age.
    const age = unfinished.includes(id) ? 0 : ageOf(`${folder}.json`);
    if (age > KEEP_FOLDERS) {
      rmSync(folder, { recursive: true, force: true });
    } else if (age > KEEP_STREAMS) {
      for (const runner of subfolders(folder)) {
        for (const file of ['stream', 'stderr']) rmSync(join(folder, runner, file), { force: true });
      }
    }
  }

  const notified = join(stateDir, 'notified');
  for await (const mark of unhurried(listFolder(notified))) {
    if (ageOf(join(notified, mark)) > KEEP_FOLDERS) rmSync(join(notified, mark), { force: true });
  }
}

export function subfolders(path: string): string[] {
  return listFolder(path).filter((name) => isFolder(join(path, name)));
}

function isFolder(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}
