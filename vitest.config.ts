import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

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
  },
});
