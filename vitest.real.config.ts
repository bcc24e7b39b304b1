import { defineConfig } from 'vitest/config';

// Run this through `npm run test:real`, which installs the programs and cuts the network.
export default defineConfig({
  test: {
    include: ['test/real/**/*.test.ts'],
    testTimeout: 300_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
    maxWorkers: 2,
  },
});
