import { onTestFinished } from 'vitest';
import { startGitHub } from './simulator.ts';

/** A simulator that closes when the test ends. */
export async function simulated(options = {}) {
  const github = await startGitHub(options);
  onTestFinished(() => github.close());
  return github;
}
