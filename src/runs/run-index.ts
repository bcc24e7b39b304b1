import { appendFileSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { RunTotals } from '../overview/run-totals.ts';
import { listFolder, readLossyText } from '../storage/files.ts';
import { readStoredOr, writeStored } from '../storage/stored.ts';
import { fingerprint } from '../text/fingerprint.ts';

const Summary = z.object({
  /** Every run up to this id has ended, and is in the totals. */
  through: z.string(),
  totals: RunTotals,
  /** When the index was last compared with the records. */
  checkedAt: z.number(),
});
export type Summary = z.infer<typeof Summary>;

const DAY_OF_ID = 'YYYYMMDD'.length;

/**
 * Finds runs in a long history without listing it: their ids by day and by task, and their totals. It holds nothing that the records
 * do not, and may name a run that has none. Only the process that drives the instance writes it.
 */
export class RunIndex {
  readonly #dir: string;
  readonly #summaryPath: string;

  constructor(stateDir: string) {
    this.#dir = join(stateDir, 'run-index');
    this.#summaryPath = join(this.#dir, 'summary.json');
  }

  /** The summary is written last. */
  get isComplete(): boolean {
    return existsSync(this.#summaryPath);
  }

  summary(): Summary | undefined {
    return readStoredOr(this.#summaryPath, Summary, () => {});
  }

  saveSummary(summary: Summary): void {
    writeStored(this.#summaryPath, summary);
  }

  startAfresh(): void {
    rmSync(this.#summaryPath, { force: true });
    rmSync(this.#dir, { recursive: true, force: true });
    for (const name of ['days', 'tasks']) mkdirSync(join(this.#dir, name), { recursive: true, mode: 0o700 });
  }

  /** Does nothing while there is no index. */
  add(id: string, task: string): void {
    if (!existsSync(this.#dir)) return;
    // The line end comes first, so that a write that a full disk cut short spoils no later one.
    appendFileSync(this.#pathOf(task), `\n${id} ${task}`);
    appendFileSync(join(this.#dir, 'days', id.slice(0, DAY_OF_ID)), `\n${id}`);
  }

  /** Newest first, and read one day at a time. */
  *ids(first: string, last: string): Generator<string> {
    for (const day of listFolder(join(this.#dir, 'days')).reverse()) {
      if (day < first.slice(0, DAY_OF_ID)) return;
      if (day <= last) yield* linesOf(join(this.#dir, 'days', day));
    }
  }

  /** Newest first. */
  idsOf(task: string): string[] {
    const suffix = ` ${task}`;
    return linesOf(this.#pathOf(task)).flatMap((line) => (line.endsWith(suffix) ? line.slice(0, -suffix.length) : []));
  }

  /** Tasks share 256 files. */
  #pathOf(task: string): string {
    return join(this.#dir, 'tasks', fingerprint(task).slice(0, 2));
  }
}

function linesOf(path: string): string[] {
  return [...new Set(readLossyText(path)?.split('\n'))].sort().reverse();
}
