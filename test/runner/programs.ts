import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, onTestFinished } from 'vitest';
import { processTable } from '../../src/processes/process-table.ts';
import { spawnRunner, stopRunner } from '../../src/runner/runner.ts';
import { watchCommand } from '../../src/runner/watch.ts';
import { builtEnv, scratch } from '../support/scratch.ts';

export const WATCH = { stopRequested: () => undefined };

/** A shell script as a runner's program, not yet spawned. */
export function setUp(script, ...args) {
  const cwd = scratch();
  const dir = join(cwd, 'a "run" $dir');
  onTestFinished(() => stopRunner(dir));
  const argv = ['sh', '-c', script, 'sh', ...args];
  return { cwd, dir, program: { wrapper: [], argv, cwd, env: builtEnv(cwd), limits: { timeoutMs: 80_000 } } };
}

export async function run(script, changes = {}) {
  const { cwd, dir, program } = setUp(script);
  (await spawnRunner(dir, { ...program, ...changes })).start();
  return { cwd, dir, ...(await watchCommand(dir, WATCH)) };
}

/** Starts it, and waits until it has printed something. */
export async function begin({ dir, program }) {
  const runner = await spawnRunner(dir, program);
  runner.start();
  await expect.poll(() => readFileSync(join(dir, 'stream'), 'utf8'), { interval: 20 }).not.toBe('');
  return runner;
}

/** The namespaces of the real sandbox, with every file in view. */
export function bubblewrap(writable) {
  const isolation = ['--unshare-user', '--unshare-pid', '--unshare-net', '--new-session', '--die-with-parent'];
  const files = ['--ro-bind', '/', '/', '--proc', '/proc', '--dev', '/dev', '--bind', writable, writable];
  return ['bwrap', ...isolation, '--cap-drop', 'ALL', ...files, '--'];
}

/** The processes that have the test's folder among their arguments. */
export function survivors({ cwd }) {
  return processTable
    .scan()
    .map(({ commandLine }) => commandLine())
    .filter((line) => line.includes(cwd));
}

/** Writes a Node program that spawns the runner and does `then` with it. Returns its path. */
export function spawner({ cwd, dir, program }, then) {
  const contents = `import { spawnRunner } from './runner.ts';
    const runner = await spawnRunner(...${JSON.stringify([dir, program])});
    ${then};`;
  const js = "import { createRequire as from } from 'node:module'; const require = from(import.meta.url);";
  const define = { __filename: 'import.meta.filename', 'import.meta.url': JSON.stringify(import.meta.url) };
  const stdin = { contents, resolveDir: join(import.meta.dirname, '../../src/runner') };
  const outfile = join(cwd, 'parent.mjs');
  buildSync({ stdin, outfile, bundle: true, platform: 'node', format: 'esm', banner: { js }, define });
  return outfile;
}
