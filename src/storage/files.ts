import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { hasCode } from '../text/errors.ts';

/** The file's text without a byte order mark, or nothing if there is no such file. */
export function readText(path: string): string | undefined {
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

/** Writes all of the text or none of it, and makes the folder if need be. */
export function writeText(path: string, text: string, mode?: number): void {
  mkdirSync(dirname(path), { recursive: true });
  // On a nearly full disk the library takes a short write for a whole one. This fills its file first, and throws.
  writeFileAtomic.sync(path, text, { mode, tmpfileCreated: (draft) => writeFileSync(draft, text) });
}

/** The sorted names in a folder; none if there is no such folder. */
export function listFolder(path: string): string[] {
  try {
    // Every tick looks into folders that are seldom there, and an exception costs several times as much as a look.
    return statSync(path, { throwIfNoEntry: false }) ? readdirSync(path).sort() : [];
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return [];
    throw error;
  }
}
