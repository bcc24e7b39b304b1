import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import type { InstanceEntry } from '../config/registry.ts';
import type { LogLine } from '../overview/rows.ts';
import { unhurried } from '../processes/unhurried.ts';
import { type LogScope, logFiles, matches, parseLine, runLogFile } from './lines.ts';

const BLOCK_BYTES = 64 << 10;

/** An instance, and if its log is also being followed, the offset in `dispatcher.log` where that takes over. */
export type LogSource = InstanceEntry & { upTo?: number };

/** The last lines of these instances' logs, oldest first. It reads backwards, and no further than it must. */
export function pastLog(sources: LogSource[], scope: LogScope, count: number): LogLine[] {
  let kept: LogLine[] = [];
  for (const source of count > 0 ? sources : []) {
    const oldestWanted = kept.length === count ? (kept[0]?.at ?? '') : '';
    const found: LogLine[] = [];
    for (const line of newestFirst(source, scope)) {
      if (line.at < oldestWanted || (matches(line, scope) && found.push(line) === count)) break;
    }
    if (found.length > 0) kept = [...kept, ...found.reverse()].sort(byTime).slice(-count);
  }
  return kept;
}

/** All of one run's log, oldest first. That can be 100,000 lines, so the process is not held up meanwhile. */
export async function wholeRunLog(source: InstanceEntry, run: string): Promise<LogLine[]> {
  const found: LogLine[] = [];
  for await (const line of unhurried(newestFirst(source, { run }))) found.push(line);
  return found.reverse();
}

const byTime = (a: LogLine, b: LogLine) => Number(a.at > b.at) - Number(a.at < b.at);

function* newestFirst({ name, stateDir, upTo }: LogSource, { run }: LogScope): Generator<LogLine> {
  for (const [index, path] of (run ? [runLogFile(stateDir, run)] : logFiles(stateDir)).entries()) {
    for (const stored of backwards(path, index === 0 ? upTo : undefined)) {
      const line = parseLine(name, stored);
      if (line) yield line;
    }
  }
}

function* backwards(path: string, upTo = Number.POSITIVE_INFINITY): Generator<string> {
  if (!existsSync(path)) return;
  const file = openSync(path, 'r');
  try {
    const block = Buffer.allocUnsafe(BLOCK_BYTES);
    for (let end = Math.min(upTo, fstatSync(file).size); end > 0; ) {
      const start = Math.max(0, end - BLOCK_BYTES);
      const bytes = block.subarray(0, readSync(file, block, 0, end - start, start));
      // The line that the block cuts is read whole with the next one. No line of ccloop's fills a block.
      const cut = start === 0 ? 0 : bytes.subarray(0, -1).indexOf('\n') + 1;
      yield* bytes.toString('utf8', cut).split('\n').reverse();
      end = start + cut;
    }
  } finally {
    closeSync(file);
  }
}
