import { closeSync, openSync, readSync, type Stats, statSync } from 'node:fs';

const CHUNK = 64 * 1024;

/** Reads a growing file line by line. */
export class LineFollower {
  private readonly path: string;
  private readonly onLine: (line: string) => void;
  private readonly decoder = new TextDecoder();
  private unfinished = '';
  offset = 0;

  constructor(path: string, onLine: (line: string) => void) {
    this.path = path;
    this.onLine = onLine;
  }

  /** Reads one chunk, so that a flood cannot hold up the process. Says whether there was any. */
  advance(): boolean {
    const bytes = readBytes(this.path, this.offset, CHUNK);
    this.offset += bytes.length;
    const lines = this.decoder.decode(bytes, { stream: true }).split('\n');
    lines[0] = this.unfinished + lines[0];
    this.unfinished = lines.pop() ?? '';
    for (const line of lines) this.onLine(line.endsWith('\r') ? line.slice(0, -1) : line);
    return bytes.length > 0;
  }

  /** The last line may have no line end. */
  finish(): void {
    if (this.unfinished) this.onLine(this.unfinished);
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
