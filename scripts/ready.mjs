// Makes a fresh clone runnable: installs the dependencies if they are missing or out of date, then builds.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const packagesIn = (lock) => (existsSync(lock) ? JSON.parse(readFileSync(lock, 'utf8')).packages : {});
const run = (command, ...args) => execFileSync(command, args, { cwd: root, stdio: 'inherit' });

// Versions decide, not file times: `npm ci` empties node_modules, perhaps under a ccloop that is running.
const installed = packagesIn(join(root, 'node_modules/.package-lock.json'));
const wanted = Object.entries(packagesIn(join(root, 'package-lock.json')));
if (wanted.some(([path, { version, optional }]) => path && !optional && installed[path]?.version !== version)) {
  run('npm', 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error');
}
run(process.execPath, 'scripts/build.mjs', '--keep');
