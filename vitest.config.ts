import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const isLong = ({ moduleId }: TestSpecification) => Number(/\/test\/(scenarios|chaos)\//.test(moduleId));

/** Vitest goes by size until it has timed a file, and a long one that starts last leaves the other workers idle. */
class LongFilesFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    return (await super.sort(files)).toSorted((a, b) => isLong(b) - isLong(a));
  }
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.{ts,tsx}'],
    exclude: ['test/real/**'],
    testTimeout: 90_000,
    hookTimeout: 90_000,
    // A faster poll takes the cores from the processes that it waits for.
    expect: { poll: { timeout: 45_000, interval: 150 } },
    // Most tests wait on other processes, so more workers than cores pays.
    maxWorkers: availableParallelism() * 2,
    // No module keeps state, so the files of one worker can share what they have loaded.
    isolate: false,
    sequence: { sequencer: LongFilesFirst },
    // Little test code runs often enough to repay V8's optimising compiler.
    execArgv: ['--no-opt'],
  },
});
