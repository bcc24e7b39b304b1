import { closeSync, openSync, readSync, type Stats, statSync } from 'node:fs';
import { LongLine } from './long-line.ts';

const CHUNK = 64 * 1024;
const BOM = Buffer.from('\ufeff');
const NEWLINE = 0x0a;
/** A chunk may hold 65,000 lines, and each may be written to the log. */
const LONGEST_STRETCH_MS = 5;

/** Reads a growing file line by line, in bounded memory. */
export class LineFollower {
  readonly #path: string;
  readonly #onLine: (line: string) => void;
  readonly #chunk = Buffer.allocUnsafe(CHUNK);
  readonly #unfinished = new LongLine();
  /** The chunk's whole lines that are not handed on yet, the next one last. */
  #lines: string[] = [];
  offset = 0;

  constructor(path: string, onLine: (line: string) => void) {
    this.#path = path;
    this.#onLine = onLine;
  }

  /** Takes in a little more, so that a flood cannot hold up the process. Says whether there was any. */
  advance(): boolean {
    if (this.#lines.length === 0 && !this.#read()) return false;
    const until = performance.now() + LONGEST_STRETCH_MS;
    for (let line = this.#lines.pop(); line !== undefined; line = this.#lines.pop()) {
      this.#onLine(line.endsWith('\r') ? line.slice(0, -1) : line);
      if (performance.now() > until) break;
    }
    return true;
  }

  /** The last line may have no line end. */
  finish(): void {
    if (!this.#unfinished.isEmpty) this.#onLine(this.#unfinished.take());
  }

  #read(): boolean {
    const bytes = readInto(this.#chunk, this.#path, this.offset);
    const start = this.offset === 0 && bytes.subarray(0, BOM.length).equals(BOM) ? BOM.length : 0;
    this.offset += bytes.length;
    const [first, last] = [bytes.indexOf(NEWLINE), bytes.lastIndexOf(NEWLINE)];
    if (first >= 0) {
      this.#unfinished.add(bytes.subarray(start, first));
      const whole = last > first ? bytes.toString('utf8', first + 1, last).split('\n') : [];
      this.#lines = [this.#unfinished.take(), ...whole].reverse();
    }
    this.#unfinished.add(bytes.subarray(Math.max(start, last + 1)));
    return bytes.length > 0;
  }
}

/** The last `bytes` of a file, less the word that the cut went through: that may be half a secret. */
export function readEnd(path: string, bytes: number): string {
  const start = Math.max(0, sizeOf(path) - bytes);
  const text = readInto(Buffer.allocUnsafe(bytes), path, start).toString();
  return start === 0 ? text : text.replace(/^[!-~\ufffd]{0,512}/, '…');
}

export function sizeOf(path: string): number {
  return statOf(path)?.size ?? 0;
}

export function statOf(path: string): Stats | undefined {
  return statSync(path, { throwIfNoEntry: false });
}

/** Gives the part of the buffer that was filled. */
function readInto(buffer: Buffer, path: string, position: number): Buffer {
  if (sizeOf(path) <= position) return buffer.subarray(0, 0);
  const file = openSync(path, 'r');
  try {
    return buffer.subarray(0, readSync(file, buffer, 0, buffer.length, position));
  } finally {
    closeSync(file);
  }
}
