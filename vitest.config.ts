import { existsSync, readFileSync, statfsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const isLong = ({ moduleId }: TestSpecification) => Number(/\.scenario\.|\/test\/chaos\//.test(moduleId));

/** Vitest goes by size until it has timed a file, and a long one that starts last leaves the other workers idle. */
class LongFilesFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    return (await super.sort(files)).toSorted((a, b) => isLong(b) - isLong(a));
  }
}

/** A container's /dev/shm is often tiny, and may not run the scripted agents that tests put there. */
function hasRoomInMemory() {
  const mounts = existsSync('/proc/mounts') ? readFileSync('/proc/mounts', 'utf8').split('\n') : [];
  const mount = mounts.findLast((line) => line.includes(' /dev/shm tmpfs rw'));
  if (!mount || mount.includes('noexec')) return false;
  const { bavail, bsize } = statfsSync('/dev/shm');
  return bavail * bsize > 2 ** 31;
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.{ts,tsx}'],
    exclude: ['test/real/**'],
    // Scratch folders in memory spare every scenario its waits for fsync.
    env: hasRoomInMemory() ? { TMPDIR: '/dev/shm' } : {},
    testTimeout: 240_000,
    hookTimeout: 90_000,
    // A faster poll takes the cores from the processes that it waits for.
    expect: { poll: { timeout: 45_000, interval: 150 } },
    // Most tests wait on other processes, so more workers than cores pays.
    maxWorkers: availableParallelism() * 2,
    // No module keeps state, so the files of one worker can share what they have loaded.
    isolate: false,
    sequence: { sequencer: LongFilesFirst },
  },
});
