import { ensureRelease, FORMAT_1, releaseProgram } from '../scripts/tools.mjs';

/** Another machine of the world, on which the last release runs. */
export function releaseMachine(world, name = 'release') {
  ensureRelease(FORMAT_1);
  return Object.assign(world.machine(name), { program: releaseProgram(FORMAT_1) });
}
