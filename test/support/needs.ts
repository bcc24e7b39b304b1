import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** macOS lacks some of the programs for good, such as bubblewrap and setsid. */
const SKIPS_NOTHING = process.env.CI && process.platform === 'linux';

/** Skips the test where a system program is missing. CI on Linux has them all, so there a missing one fails it. */
export function needs(context, ...programs) {
  const missing = programs.filter((program) => !whereIs(program));
  if (missing.length === 0) return;
  const message = `needs ${missing.join(' and ')} on the PATH`;
  if (SKIPS_NOTHING) throw new Error(`This test ${message}, and CI skips nothing.`);
  context.skip(message);
}

let sandboxWorks: boolean | undefined;

/** Whether this machine can confine a run. Scenarios run with SANDBOX=off where it cannot, except in CI. */
export function hasSandbox() {
  const trial = ['--unshare-user', '--unshare-pid', '--unshare-net', '--ro-bind', '/', '/', '--proc', '/proc', 'true'];
  sandboxWorks ??= spawnSync('bwrap', trial).status === 0;
  if (!sandboxWorks && SKIPS_NOTHING) throw new Error('The tests need a working bubblewrap, and CI skips nothing.');
  return sandboxWorks;
}

export function needsSandbox(context) {
  if (!hasSandbox()) context.skip('needs a working bubblewrap');
}

/** The program's full path, for tests whose built environment has a shorter PATH than this process. */
export function whereIs(program) {
  if (program.includes('/')) return existsSync(program) ? program : undefined;
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((dir) => join(dir, program))
    .find((path) => existsSync(path));
}
