import { createReadStream, createWriteStream } from 'node:fs';
import { rename, rm, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { statOf } from './output.ts';

const BATCH = 64 * 1024;
/** Up to this length a line of JSON stays JSON. */
const LONGEST_WHOLE_LINE = 1024 * 1024;
/** More than any secret is long. */
const OVERLAP = 8 * 1024;

/** Rewrites what a finished program printed, with secrets hidden. `hide` is given whole lines, unless one is very long. */
export async function scrubRunner(dir: string, hide: (text: string) => string): Promise<void> {
  for (const path of [join(dir, 'stream'), join(dir, 'stderr')]) {
    const original = statOf(path);
    if (!original?.size) continue;
    const draft = `${path}.scrubbed`;
    try {
      await pipeline(
        createReadStream(path, { encoding: 'utf8', highWaterMark: BATCH }),
        (chunks: AsyncIterable<string>) => hiddenLines(chunks, hide),
        createWriteStream(draft, { mode: 0o600 }),
      );
      // A reset time is read against the moment at which it was printed.
      await utimes(draft, original.atime, original.mtime);
      await rename(draft, path);
    } finally {
      await rm(draft, { force: true });
    }
  }
}

async function* hiddenLines(chunks: AsyncIterable<string>, hide: (text: string) => string): AsyncIterable<string> {
  let [unfinished, isCut] = ['', false];
  for await (const chunk of chunks) {
    const end = chunk.lastIndexOf('\n') + 1;
    if (end > 0) yield hide(unfinished + chunk.slice(0, end));
    unfinished = end > 0 ? chunk.slice(end) : unfinished + chunk;
    isCut = end === 0 && (isCut || unfinished.length > LONGEST_WHOLE_LINE);
    if (!isCut) continue;
    // The end may be half a secret. So the last word waits for the next round, and what comes before it is looked at twice.
    const lastWord = /[\s"][^\s"]*$/.exec(unfinished.slice(-OVERLAP))?.[0] ?? '';
    const hidden = hide(unfinished.slice(0, unfinished.length - lastWord.length));
    const done = hidden.slice(0, -OVERLAP).replace(/[\ud800-\udbff]$/, '');
    yield done;
    unfinished = hidden.slice(done.length) + lastWord;
  }
  yield hide(unfinished);
}
