import {
  closeSync,
  existsSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  readFileSync,
  readSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { readLossyText, writeText } from '../storage/files.ts';
import { type LedgerEvent, parseJson } from './chain.ts';

export const EVENTS = 'events.jsonl';
export const JOURNAL = 'events.journal';

const Inside = z.string().refine((name) => !name.split('/').includes('..'));
const Journal = z.object({
  v: z.literal(1),
  /** The ledger's length in bytes before this commit. */
  offset: z.number().int().nonnegative(),
  line: z.string(),
  files: z.record(Inside, z.string()),
});
type Journal = z.infer<typeof Journal>;

/** A ledger and the files that go with it, as they are once any unfinished commit has rolled forward. */
export interface Snapshot {
  events: string;
  files: Record<string, string | undefined>;
  journal: 'none' | 'pending' | 'damaged';
}

/**
 * Appends the event and replaces `files`, all or nothing: once the journal is on disk the commit has happened, and
 * whoever writes next finishes it. The caller holds the folder's lock and has rolled forward.
 */
export function commit(dir: string, event: LedgerEvent, files: Record<string, string>): void {
  const offset = statSync(join(dir, EVENTS), { throwIfNoEntry: false })?.size ?? 0;
  const journal: Journal = { v: 1, offset, line: `${JSON.stringify(event)}\n`, files };
  writeText(join(dir, JOURNAL), JSON.stringify(journal));
  finish(dir, journal);
}

/** Finishes a commit that a crash cut short. A damaged journal stays, for the audit to name. */
export function rollForward(dir: string): void {
  const journal = Journal.safeParse(parseJson(readLossyText(join(dir, JOURNAL)))).data;
  if (journal) finish(dir, journal);
}

/**
 * Verifies a snapshot without taking the lock or writing. A fault counts only if a second look finds the same bytes,
 * because the first may have straddled someone's commit.
 */
export function inspect<T extends { faults: string[] }>(
  dir: string,
  names: string[],
  verify: (seen: Snapshot) => T,
): T {
  for (let seen = snapshot(dir, names); ; ) {
    const result = verify(seen);
    if (result.faults.length === 0) return result;
    const again = snapshot(dir, names);
    if (isDeepStrictEqual(seen, again)) return result;
    seen = again;
  }
}

function finish(dir: string, { offset, line, files }: Journal): void {
  const ledger = openSync(join(dir, EVENTS), 'a+');
  try {
    const tail = Buffer.alloc(Math.max(0, fstatSync(ledger).size - offset));
    readSync(ledger, tail, 0, tail.length, offset);
    if (!hasLanded(tail)) {
      if (tail.length > 0) ftruncateSync(ledger, offset);
      writeFileSync(ledger, line);
    }
    fsyncSync(ledger);
  } finally {
    closeSync(ledger);
  }
  for (const [name, text] of Object.entries(files)) writeText(join(dir, name), text);
  unlinkSync(join(dir, JOURNAL));
}

function snapshot(dir: string, names: string[]): Snapshot {
  const written = readLossyText(join(dir, JOURNAL));
  const journal = written === undefined ? undefined : Journal.safeParse(parseJson(written)).data;
  const bytes = existsSync(join(dir, EVENTS)) ? readFileSync(join(dir, EVENTS)) : Buffer.alloc(0);
  const torn = journal && !hasLanded(bytes.subarray(journal.offset));
  return {
    events: torn ? `${bytes.subarray(0, journal.offset)}${journal.line}` : bytes.toString(),
    files: Object.fromEntries(names.map((name) => [name, journal?.files[name] ?? readLossyText(join(dir, name))])),
    journal: journal ? 'pending' : written === undefined ? 'none' : 'damaged',
  };
}

/** A whole line is never cut off, even one that ccloop did not write. */
function hasLanded(tail: Buffer): boolean {
  return tail.includes('\n');
}
