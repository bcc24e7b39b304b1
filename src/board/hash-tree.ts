import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../text/errors.ts';

const LARGEST_HASHED = 16 * 2 ** 20;

/** Every name and every byte, except that a very large output counts by its size and time. Links are not followed. */
export function hashTree(dir: string): string {
  const hash = createHash('sha256');
  for (const entry of readdirSync(dir, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(dir, entry.name);
    hash.update(`${entry.name}\0`);
    try {
      if (entry.isDirectory()) hash.update(hashTree(path));
      if (!entry.isFile()) continue;
      const { size, mtimeMs } = statSync(path);
      hash.update(`${size} ${mtimeMs}\0`).update(size > LARGEST_HASHED ? '' : readFileSync(path));
    } catch (error) {
      if (!hasCode(error, 'ENOENT', 'EACCES')) throw error;
    }
  }
  return hash.digest('hex');
}
