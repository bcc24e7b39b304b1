import type { Readable } from 'node:stream';

const BYTES_BETWEEN_COLLECTIONS = 1024 * 1024;
/** A runner mostly waits and copies bytes, and there is one for each run, so memory counts for more than speed. */
export const NODE_FLAGS = ['--max-semi-space-size=1', '--no-opt', '--no-sparkplug', '--expose-gc'];

/** By itself, Node frees the buffers that have passed through it only once tens of megabytes are waiting. */
export function collectBehind<T extends Readable>(stream: T): T {
  let bytes = 0;
  return stream.on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes < BYTES_BETWEEN_COLLECTIONS) return;
    bytes = 0;
    globalThis.gc?.({ type: 'minor' });
  });
}
