import { realpathSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { type FolderWatcher, watchFolders } from '../storage/folder-watcher.ts';

/** An editor empties a file before it writes it, and nobody should read it in between. */
const SETTLE_MS = 50;

/** Files that are watched for one purpose, such as one instance's settings. */
export interface Watch {
  /** Names the files, and calls back at once if one that was named before has changed unnoticed. */
  set(paths: string[]): void;
  close(): void;
}

type Listener = (name?: string) => void;

/** One watcher for the whole process, which costs a kernel watch for each folder and nothing while idle. */
export class PathWatcher {
  readonly #listeners = new Map<string, Set<Listener>>();
  readonly #folders: FolderWatcher;

  constructor(failed: (error: unknown) => void) {
    this.#folders = watchFolders((folder, name) => {
      for (const listener of this.#listeners.get(folder) ?? []) listener(name);
    }, failed);
  }

  watch(changed: () => void): Watch {
    let stamps = new Map<string, string>();
    let folders: string[] = [];
    let names: string[] = [];
    let settling: NodeJS.Timeout | undefined;

    const listener: Listener = (name) => {
      if (name && !names.includes(name)) return;
      settling ??= setTimeout(() => set([...stamps.keys()]), SETTLE_MS);
    };
    const listenIn = (wanted: string[]) => {
      for (const folder of wanted) this.#listen(folder, listener);
      for (const folder of folders) if (!wanted.includes(folder)) this.#leave(folder, listener);
      folders = wanted;
    };
    const set = (paths: string[]) => {
      clearTimeout(settling);
      settling = undefined;
      const before = stamps;
      stamps = new Map(paths.map((path) => [path, stampOf(path)]));
      const unfamiliar = paths.filter((path) => stamps.get(path) !== before.get(path));
      // The usual case, at every tick. A folder that was missing may be there now.
      if (unfamiliar.length === 0 && stamps.size === before.size) {
        listenIn(folders);
        return;
      }
      const files = paths.flatMap((path) => [path, targetOf(path)]);
      names = [...new Set(files.map((file) => basename(file)))];
      listenIn([...new Set(files.map(dirname))]);
      if (unfamiliar.some((path) => before.has(path))) changed();
    };
    return { set, close: () => set([]) };
  }

  close(): Promise<void> {
    return this.#folders.close();
  }

  #listen(folder: string, listener: Listener): void {
    this.#listeners.set(folder, (this.#listeners.get(folder) ?? new Set<Listener>()).add(listener));
    this.#folders.add(folder);
  }

  #leave(folder: string, listener: Listener): void {
    const listeners = this.#listeners.get(folder);
    listeners?.delete(listener);
    if (listeners?.size) return;
    this.#listeners.delete(folder);
    this.#folders.remove(folder);
  }
}

function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.ctimeMs} ${stats.size}` : 'missing';
  } catch {
    return 'unreadable';
  }
}

/** A settings file may be a link into somebody's dotfiles, and then the edit happens at its target. */
function targetOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
