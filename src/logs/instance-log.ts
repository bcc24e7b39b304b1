import { closeSync, existsSync, fstatSync, mkdirSync, openSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { InstanceEntry } from '../config/registry.ts';
import type { LogLine } from '../overview/rows.ts';
import { readLossyText } from '../storage/files.ts';
import { messageOf } from '../text/errors.ts';
import { plainText } from '../text/terminal-text.ts';
import { isoTime } from '../text/time.ts';
import { head } from '../text/words.ts';
import { LOG_FILE, logFiles, runLogFile, startsAgentEvent, storedLine } from './lines.ts';

export const ROTATE_AT_BYTES = 5 << 20;
const LONGEST_LINE = 4000;

/** An instance's log: `dispatcher.log`, a copy of each run's lines beside its record, and whoever listens. */
export class InstanceLog {
  readonly #entry: InstanceEntry;
  readonly #sink: (line: LogLine) => void;
  #unwritable = false;

  constructor(entry: InstanceEntry, sink: (line: LogLine) => void) {
    this.#entry = entry;
    this.#sink = sink;
  }

  /** The caller has hidden the secrets. A log that cannot be written stops nothing, and says so once. */
  write({ task, run, kind, text }: Omit<LogLine, 'at' | 'instance'>): void {
    const about = { at: isoTime(Date.now()), instance: this.#entry.name };
    const lines = linesOf(text).map((line) => ({ ...about, task, run, kind, text: line }));
    try {
      this.#store(lines.map((line, index) => storedLine(line, index > 0)).join(''), run);
      this.#unwritable = false;
    } catch (error) {
      if (!this.#unwritable) this.#sink({ ...about, kind: 'warn', text: `Cannot write the log: ${messageOf(error)}` });
      this.#unwritable = true;
    }
    for (const line of lines) this.#sink(line);
  }

  /** How many of the agent's events the run's log holds, so that a process that adopts the run skips them. */
  agentEvents(run: string): number {
    return (readLossyText(runLogFile(this.#entry.stateDir, run)) ?? '').split('\n').filter(startsAgentEvent).length;
  }

  #store(text: string, run: string | undefined): void {
    const { stateDir } = this.#entry;
    // First, since `ccloop logs -f` follows this one.
    if (append(join(stateDir, LOG_FILE), text) >= ROTATE_AT_BYTES) rotate(stateDir);
    if (run) {
      const file = runLogFile(stateDir, run);
      if (!existsSync(file)) mkdirSync(dirname(file), { recursive: true });
      append(file, text);
    }
  }
}

/** Never none, so that every event can be counted. */
function linesOf(text: string): string[] {
  const lines = plainText(text)
    .split('\n')
    .map((line) => head(line.trimEnd(), LONGEST_LINE))
    .filter(Boolean);
  return lines.length > 0 ? lines : [''];
}

/** Opens the file each time, since another process may have rotated it. Gives its new size. */
function append(path: string, text: string): number {
  const file = openSync(path, 'a', 0o600);
  try {
    writeFileSync(file, text);
    return fstatSync(file).size;
  } finally {
    closeSync(file);
  }
}

function rotate(stateDir: string): void {
  let older: string | undefined;
  for (const file of logFiles(stateDir).reverse()) {
    if (older && existsSync(file)) renameSync(file, older);
    older = file;
  }
}
