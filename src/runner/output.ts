import { closeSync, openSync, readSync, type Stats, statSync } from 'node:fs';

const CHUNK = 64 * 1024;

/** Turns bytes into lines, wherever the pieces happen to end. */
export class LineSplitter {
  readonly #onLine: (line: string) => void;
  readonly #decoder = new TextDecoder();
  #unfinished = '';

  constructor(onLine: (line: string) => void) {
    this.#onLine = onLine;
  }

  push(bytes: Buffer): void {
    const lines = this.#decoder.decode(bytes, { stream: true }).split('\n');
    lines[0] = this.#unfinished + lines[0];
    this.#unfinished = lines.pop() ?? '';
    for (const line of lines) this.#onLine(line.endsWith('\r') ? line.slice(0, -1) : line);
  }

  /** The last line may have no line end. */
  finish(): void {
    if (this.#unfinished) this.#onLine(this.#unfinished);
  }
}

/** Reads a growing file line by line. */
export class LineFollower extends LineSplitter {
  readonly #path: string;
  offset = 0;

  constructor(path: string, onLine: (line: string) => void) {
    super(onLine);
    this.#path = path;
  }

  /** Reads one chunk, so that a flood cannot hold up the process. Says whether there was any. */
  advance(): boolean {
    const bytes = readBytes(this.#path, this.offset, CHUNK);
    this.offset += bytes.length;
    this.push(bytes);
    return bytes.length > 0;
  }
}

/** The last `bytes` of a file, less the word that the cut went through: that may be half a secret. */
export function readEnd(path: string, bytes: number): string {
  const start = Math.max(0, sizeOf(path) - bytes);
  const text = readBytes(path, start, bytes).toString();
  return start === 0 ? text : text.replace(/^[!-~\ufffd]{0,512}/, '…');
}

export function sizeOf(path: string): number {
  return statOf(path)?.size ?? 0;
}

export function statOf(path: string): Stats | undefined {
  return statSync(path, { throwIfNoEntry: false });
}

function readBytes(path: string, position: number, most: number): Buffer {
  const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(most, sizeOf(path) - position)));
  if (buffer.length === 0) return buffer;
  const file = openSync(path, 'r');
  try {
    return buffer.subarray(0, readSync(file, buffer, 0, buffer.length, position));
  } finally {
    closeSync(file);
  }
}
