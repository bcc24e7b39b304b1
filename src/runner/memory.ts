// A runner mostly waits and copies bytes, and there is one for each run, so memory counts for more than speed.
import type { Readable } from 'node:stream';

const BYTES_BETWEEN_COLLECTIONS = 1024 * 1024;
const FLAGS = ['--no-opt', '--no-sparkplug', '--semi-space-growth-factor=1', '--expose-gc'];

/** Not on the command line: any flag makes Node compile its own modules anew, which slows the start. */
export function saveMemory(): void {
  const [v8, vm] = [process.getBuiltinModule('node:v8'), process.getBuiltinModule('node:vm')];
  for (const flag of FLAGS) v8.setFlagsFromString(flag);
  globalThis.gc ??= vm.runInNewContext('globalThis.gc');
}

/** By itself, Node frees the buffers that have passed through it only once tens of megabytes are waiting. */
export function collectBehind<T extends Readable>(stream: T): T {
  let bytes = 0;
  return stream.on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes < BYTES_BETWEEN_COLLECTIONS) return;
    bytes = 0;
    if (!globalThis.gc) saveMemory();
    globalThis.gc?.({ type: 'minor' });
  });
}
