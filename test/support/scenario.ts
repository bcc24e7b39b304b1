import { onTestFinished } from 'vitest';
import { startWorld } from './world.ts';

/** A world (world.ts) that ends with the test. */
export async function scenario(options = {}) {
  const world = await startWorld(options);
  onTestFinished(() => world.close());
  return world;
}
