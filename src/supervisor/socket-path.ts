import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Environment } from '../processes/spawn.ts';
import { homeOf } from '../storage/home.ts';

/** macOS allows 104 bytes and Linux 108, the closing zero included. */
const LONGEST_ADDRESS = 103;

export function socketPath(env: Environment): string {
  return join(homeOf(env), 'supervisor.sock');
}

/** Lends an address for the socket that is short enough to bind or connect to, however long its real path is. */
export async function withAddress<T>(path: string, use: (address: string) => Promise<T>): Promise<T> {
  if (Buffer.byteLength(path) <= LONGEST_ADDRESS) return use(path);
  // Not TMPDIR, which may be as long as the home.
  const alias = mkdtempSync('/tmp/ccloop-');
  try {
    symlinkSync(dirname(path), join(alias, 'home'));
    return await use(join(alias, 'home', basename(path)));
  } finally {
    rmSync(alias, { recursive: true });
  }
}
