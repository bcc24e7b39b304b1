import { renameSync } from 'node:fs';
import * as z from 'zod';
import { messageOf } from '../text/errors.ts';
import { readLossyText, writeText } from './files.ts';

const VERSION = 1;
const Versioned = z.object({ v: z.number() });

/** Thrown once, by the read that finds the damage. After that the file reads as missing. */
export class DamagedFile extends Error {}

/** Reads one of ccloop's own JSON files, or nothing if there is none. A damaged one is set aside. */
export function readStored<T>(path: string, schema: z.ZodType<T>): T | undefined {
  const text = readLossyText(path);
  if (text === undefined) return undefined;
  try {
    const json: unknown = JSON.parse(text);
    if (Versioned.parse(json).v <= VERSION) return schema.parse(json);
  } catch (error) {
    const aside = `${path}.damaged-${Date.now()}`;
    renameSync(path, aside);
    const cause = error instanceof z.ZodError ? z.prettifyError(error).replace(/\s+/g, ' ') : messageOf(error);
    throw new DamagedFile(`${path} is damaged (${cause}). It was set aside as ${aside}.`);
  }
  throw new Error(`${path} was written by a newer ccloop. Upgrade ccloop to read it.`);
}

export function writeStored(path: string, value: object): void {
  writeText(path, `${JSON.stringify({ v: VERSION, ...value }, null, 2)}\n`, 0o600);
}

/** For a file that ccloop can do without: damage is reported, and the file reads as missing. */
export function readStoredOr<T>(path: string, schema: z.ZodType<T>, report: (problem: string) => void): T | undefined {
  try {
    return readStored(path, schema);
  } catch (error) {
    if (!(error instanceof DamagedFile)) throw error;
    report(error.message);
    return undefined;
  }
}
