import { existsSync } from 'node:fs';
import { watch } from 'chokidar';

export interface FolderWatcher {
  /** Does nothing if the folder is missing or already watched, so call it again now and then. */
  add(folder: string): void;
  remove(folder: string): void;
  close(): Promise<void>;
}

/**
 * Reports each change to a folder's entries, with the entry's name where that is known. It listens to chokidar's raw
 * events: those come at once and scan nothing, while the others lag by up to 50 ms and stat every entry.
 */
export function watchFolders(
  changed: (folder: string, name?: string) => void,
  failed: (error: unknown) => void,
): FolderWatcher {
  const folders = new Set<string>();
  const watcher = watch([], { depth: 0, atomic: false, ignored: (path) => !folders.has(path) })
    .on('raw', (_event, name, details) => changed((details as { watchedPath: string }).watchedPath, name ?? undefined))
    .on('addDir', (folder) => changed(folder))
    .on('unlinkDir', (folder) => remove(folder))
    .on('error', failed);
  const remove = (folder: string) => {
    if (folders.delete(folder)) watcher.unwatch(folder);
  };
  return {
    add(folder) {
      if (folders.has(folder) || !existsSync(folder)) return;
      folders.add(folder);
      watcher.add(folder);
    },
    remove,
    close() {
      folders.clear();
      return watcher.close();
    },
  };
}
