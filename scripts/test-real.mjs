// Runs test/real against the real agent programs. They get a network with nothing but loopback, an empty home and
// none of this shell's variables, so no login of yours can be found or charged. Arguments go to vitest.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ensureGitea, ensureRelease, ensureTools, FORMAT_1, REAL_TEST_TOOLS } from './tools.mjs';

const root = join(import.meta.dirname, '..');
const PATH = `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin`;
const isolated = (argv, options) =>
  spawnSync('unshare', ['-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...argv], options);

const trial = isolated(['true'], { env: { PATH }, encoding: 'utf8' });
if (trial.status !== 0) {
  console.error(`No private network could be made: ${trial.error?.message ?? trial.stderr.trim()}`);
  console.error('These tests need Linux with unshare, ip and unprivileged user namespaces.');
  process.exit(1);
}

ensureTools(REAL_TEST_TOOLS);
ensureRelease(FORMAT_1);
const GITEA = ensureGitea();

const HOME = mkdtempSync(join(tmpdir(), 'ccloop-real-'));
const { CI, TERM, NO_COLOR } = process.env;
const vitest = [join(root, 'node_modules/vitest/vitest.mjs'), 'run', '--config', 'vitest.real.config.ts'];
const { status } = isolated([process.execPath, ...vitest, ...process.argv.slice(2)], {
  cwd: root,
  env: { PATH, HOME, LANG: 'C.UTF-8', TZ: 'UTC', CI, TERM, NO_COLOR, GITEA },
  stdio: 'inherit',
});
rmSync(HOME, { recursive: true, force: true });
process.exitCode = status ?? 1;
