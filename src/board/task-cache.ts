import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { EVENTS } from '../ledger/ledger.ts';
import { hasCode } from '../text/errors.ts';
import { CARD, CONTRACT, changesFile, isTaskId, STATUS, taskDir } from './layout.ts';
import { type Reading, readTask, taskIds } from './tasks.ts';

const RESCAN_BATCH = 200;

/**
 * The whole board, kept in memory for a process that looks again and again. A refresh reads the tasks that commits
 * announced, and rescans a fixed number of others for changes that nobody announced: hand edits, and crashes.
 */
export class TaskCache {
  readonly #root: string;
  readonly #known = new Map<string, { stamp: string; reading: Reading }>();
  #announced: number | undefined;
  #toRescan: string[] = [];

  constructor(root: string) {
    this.#root = root;
  }

  refresh(): void {
    const first = this.#announced === undefined;
    for (const id of this.#readAnnouncements()) this.read(id);
    if (this.#toRescan.length === 0) this.#toRescan = [...new Set([...taskIds(this.#root), ...this.#known.keys()])];
    for (const id of this.#toRescan.splice(first ? 0 : -RESCAN_BATCH)) this.read(id);
  }

  all(): Reading[] {
    return Array.from(this.#known.values(), ({ reading }) => reading);
  }

  /** As of the last refresh or read. */
  get(id: string): Reading | undefined {
    return this.#known.get(id)?.reading;
  }

  /** As it is now. The files are read only if they changed. */
  read(id: string): Reading | undefined {
    const stamp = stampOf(taskDir(this.#root, id));
    if (this.#known.get(id)?.stamp === stamp) return this.get(id);
    const reading = readTask(this.#root, id);
    if (reading) this.#known.set(id, { stamp, reading });
    else this.#known.delete(id);
    return reading;
  }

  #readAnnouncements(): Set<string> {
    const path = changesFile(this.#root);
    const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    const from = this.#announced ?? size;
    this.#announced = size;
    if (size <= from) return new Set();
    const news = Buffer.alloc(size - from);
    const file = openSync(path, 'r');
    try {
      readSync(file, news, 0, news.length, from);
    } finally {
      closeSync(file);
    }
    return new Set(news.toString().split('\n').filter(isTaskId));
  }
}

function stampOf(dir: string): string {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) return '';
  try {
    return ['.', EVENTS, STATUS, CARD, CONTRACT]
      .map((name) => statSync(join(dir, name), { throwIfNoEntry: false }))
      .map((found) => `${found?.ino}:${found?.size}:${found?.ctimeMs}`)
      .join();
  } catch (error) {
    if (hasCode(error, 'EACCES')) return 'forbidden';
    throw error;
  }
}
