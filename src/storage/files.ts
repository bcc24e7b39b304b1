import { appendFileSync, mkdirSync, readdirSync, readFileSync, statfsSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { hasCode, Refusal } from '../text/errors.ts';
import { decodeLossy, decodeText, encodeLike } from './decode.ts';

/** The text of a file that a person wrote, or nothing if there is no such file. It is read exactly, or refused by name. */
export function readText(path: string, largestMb = 16): string | undefined {
  const bytes = readBytes(path, largestMb);
  return bytes && decodeText(bytes, path);
}

/** As `readText`, for a file that a stray byte must not make unreadable: ccloop's own, another program's, or one with comments. */
export function readLossyText(path: string, largestMb = Infinity): string | undefined {
  const bytes = readBytes(path, largestMb);
  return bytes && decodeLossy(bytes, path);
}

function readBytes(path: string, largestMb: number): Buffer | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) throw Object.assign(new Refusal(`${path} is a folder, not a file.`), { code: 'EISDIR' });
    if (stats && stats.size > largestMb * 2 ** 20) throw new Refusal(`${path} is over ${largestMb} MB. Shorten it.`);
    return stats && readFileSync(path);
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

/** Adds to a file that is the user's, and leaves every byte that it has. */
export function appendLines(path: string, lines: string[]): void {
  mkdirSync(dirname(path), { recursive: true });
  const bytes = readBytes(path, Infinity) ?? Buffer.alloc(0);
  const lineBreak = /[^\n]$/.test(decodeLossy(bytes, path)) ? '\n' : '';
  appendFileSync(path, encodeLike(bytes, `${lineBreak}${lines.join('\n')}\n`));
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

/** On the fullest of the disks that hold these folders. */
export function freeDiskMb(folders: string[]): number {
  return Math.min(...folders.map((path) => statfsSync(path)).map(({ bavail, bsize }) => bavail * bsize)) / 2 ** 20;
}
