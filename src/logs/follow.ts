import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { InstanceEntry } from '../config/registry.ts';
import type { LogLine } from '../overview/rows.ts';
import { watchFolders } from '../storage/folder-watcher.ts';
import { hasCode } from '../text/errors.ts';
import { isoTime, SECOND } from '../text/time.ts';
import { LOG_FILE, type LogScope, logFiles, matches, parseLine } from './lines.ts';
import { pastLog } from './past.ts';

export interface Following {
  /** Asked again now and then, so that a new instance joins in. */
  entries(): InstanceEntry[];
  scope: LogScope;
  past: number;
  onLines(lines: LogLine[]): void;
}

/**
 * Gives the recent past and then every new line, until the returned function is called. It reads the files and not the
 * socket, so it loses nothing, whichever process writes and however often that restarts.
 */
export function followLog({ entries, scope, past, onLines }: Following): () => Promise<void> {
  const began = isoTime(Date.now());
  const tails = new Map(entries().map((entry) => [entry.stateDir, new Tail(entry)]));
  const sources = [...tails.values()].map(({ entry, offset }) => ({ ...entry, upTo: offset }));
  onLines(pastLog(sources, scope, past));

  const catchUp = (stateDir: string) => {
    const lines = tails.get(stateDir)?.read() ?? [];
    onLines(lines.filter((line) => matches(line, scope)));
  };
  // Where a folder cannot be watched, the poll still gets its lines.
  const watcher = watchFolders(
    (stateDir, name) => (name ?? LOG_FILE) === LOG_FILE && catchUp(stateDir),
    () => {},
  );
  for (const stateDir of tails.keys()) watcher.add(stateDir);
  const poll = setInterval(() => {
    for (const entry of entries()) {
      if (!tails.has(entry.stateDir)) tails.set(entry.stateDir, new Tail(entry, began));
      watcher.add(entry.stateDir);
      catchUp(entry.stateDir);
    }
  }, SECOND);
  return () => {
    clearInterval(poll);
    return watcher.close();
  };
}

/** A place in an instance's log. It knows its file by inode, which a rotation does not change. */
class Tail {
  offset = 0;
  #inode?: number;

  /** Starts at the end, or with `since` at that time. */
  constructor(
    readonly entry: InstanceEntry,
    readonly since = '',
  ) {
    const stats = statSync(join(entry.stateDir, LOG_FILE), { throwIfNoEntry: false });
    this.#inode = stats?.ino;
    if (stats && !since) this.offset = stats.size;
  }

  read(): LogLine[] {
    const unread = this.#openUnread();
    try {
      return [...unread]
        .reverse()
        .flatMap(([inode, file]) => this.#readOn(inode, file).split('\n'))
        .flatMap((stored) => parseLine(this.entry.name, stored) ?? [])
        .filter((line) => line.at >= this.since);
    } finally {
      for (const file of unread.values()) closeSync(file);
    }
  }

  /** From the newest file back to the one last read. A rotation meanwhile can show one twice, but hide none. */
  #openUnread(): Map<number, number> {
    const files = new Map<number, number>();
    for (const path of logFiles(this.entry.stateDir)) {
      const file = openIfThere(path);
      if (file === undefined) continue;
      const { ino } = fstatSync(file);
      if (files.has(ino)) closeSync(file);
      else files.set(ino, file);
      if (ino === this.#inode) break;
    }
    return files;
  }

  #readOn(inode: number, file: number): string {
    const { size } = fstatSync(file);
    if (inode !== this.#inode || size < this.offset) [this.#inode, this.offset] = [inode, 0];
    const buffer = Buffer.allocUnsafe(size - this.offset);
    const bytes = buffer.subarray(0, readSync(file, buffer, 0, buffer.length, this.offset));
    const whole = bytes.lastIndexOf('\n') + 1;
    this.offset += whole;
    return bytes.toString('utf8', 0, whole);
  }
}

function openIfThere(path: string): number | undefined {
  try {
    return openSync(path, 'r');
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return undefined;
    throw error;
  }
}
