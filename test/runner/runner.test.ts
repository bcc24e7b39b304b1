import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { isAlive } from '../../src/locks/identity.ts';
import { runnerState, spawnRunner, stopRunner } from '../../src/runner/runner.ts';
import { scrubRunner } from '../../src/runner/scrub.ts';
import { watchCommand } from '../../src/runner/watch.ts';
import { builtEnv, scratch } from '../support/scratch.ts';

const WATCH = { stopRequested: () => undefined };

function setUp(script, ...args) {
  const cwd = scratch();
  const dir = join(cwd, 'a "run" $dir');
  onTestFinished(() => stopRunner(dir));
  return {
    cwd,
    dir,
    program: {
      limits: { timeoutMs: 80_000 },
      wrapper: [],
      argv: ['sh', '-c', script, 'sh', ...args],
      cwd,
      env: builtEnv(cwd),
    },
  };
}

async function run(script, limits) {
  const { dir, program } = setUp(script);
  (await spawnRunner(dir, { ...program, limits: { ...program.limits, ...limits } })).start();
  return { dir, ...(await watchCommand(dir, WATCH)) };
}

/** Spawns the runner from another process, which is killed right after `then`. */
function spawnAndDie({ cwd, dir, program }, then) {
  const contents = `import { spawnRunner } from './runner.ts';
    const runner = await spawnRunner(...${JSON.stringify([dir, program])});
    ${then};
    process.kill(process.pid, 'SIGKILL');`;
  const outfile = join(cwd, 'parent.mjs');
  const js = "import { createRequire as from } from 'node:module'; const require = from(import.meta.url);";
  const define = { __filename: 'import.meta.filename', 'import.meta.url': JSON.stringify(import.meta.url) };
  const stdin = { contents, resolveDir: join(import.meta.dirname, '../../src/runner') };
  buildSync({ stdin, outfile, bundle: true, platform: 'node', format: 'esm', banner: { js }, define });
  expect(() => execFileSync(process.execPath, [outfile], { env: program.env, encoding: 'utf8' })).toThrow(
    expect.objectContaining({ signal: 'SIGKILL' }),
  );
}

test('the program gets its arguments and input as text, and a folder holds only one run', async () => {
  const { dir, program } = setUp('printf "%s|" "$@"; cat', '', '$(touch x) *');
  expect(runnerState(dir)).toBe('unstarted');
  const runner = await spawnRunner(dir, { ...program, input: '`你好`' });
  await expect(spawnRunner(dir, program)).rejects.toThrow('already holds a run');
  runner.start();

  expect(await watchCommand(dir, WATCH)).toEqual({ passed: true, lost: false, output: '|$(touch x) *|`你好`' });
  expect(runnerState(dir)).toBe('ended');
  await expect(spawnRunner(dir, program)).rejects.toThrow('already holds a run');
});

test('an aborted runner runs nothing', async () => {
  const { cwd, dir, program } = setUp('touch ran');
  const runner = await spawnRunner(dir, program);
  runner.abort();
  runner.start();
  expect(runnerState(dir)).toBe('unstarted');
  await expect.poll(() => isAlive(runner.identity)).toBe(false);
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
});

test('if the parent dies at the gate nothing runs, and the folder can be used again', async () => {
  const world = setUp('echo ran >> count; cat count');
  spawnAndDie(world, '');
  await expect.poll(() => runnerState(world.dir)).toBe('unstarted');
  (await spawnRunner(world.dir, world.program)).start();
  expect(await watchCommand(world.dir, WATCH)).toMatchObject({ output: 'ran\n' });
});

test('a started program outlives its parent', async () => {
  const world = setUp('until [ -e go ]; do sleep 0.05; done; echo late; exit 7');
  spawnAndDie(world, 'runner.start()');
  expect(runnerState(world.dir)).toBe('alive');
  writeFileSync(join(world.cwd, 'go'), '');
  expect(await watchCommand(world.dir, WATCH)).toEqual({ passed: false, lost: false, output: 'late\n' });
});

test('a missing folder is named', async () => {
  const { dir, program } = setUp('true');
  await expect(spawnRunner(dir, { ...program, cwd: `${dir}-gone` })).rejects.toThrow(/Could not start sh in .*-gone/);
  expect(runnerState(dir)).toBe('unstarted');
});

test('a command whose runner was killed is lost, and one over its time has failed', async () => {
  expect(await run('kill -9 $PPID')).toMatchObject({ passed: false, lost: true });
  expect(await run('sleep 600', { timeoutMs: 100 })).toMatchObject({
    passed: false,
    lost: false,
    output: expect.stringContaining('ran out of time'),
  });
});

test('a long output keeps the end of both streams', async () => {
  const { output } = await run('seq 100000; seq 200000 300000 >&2');
  expect(output).toMatch(/^…\n\d+\n.*\n100000\n…\n\d+\n.*\n300000\n$/s);
  expect(output.length).toBeLessThanOrEqual(64 * 1024 + 2);
});

test('scrubbing hides a secret wherever the reads happen to end', async () => {
  const { dir } = await run('yes 密made-up-secret | head -n 150000; printf made-up-secret >&2');
  await scrubRunner(dir, (text) => text.replaceAll('made-up-secret', '*'));
  expect(readFileSync(join(dir, 'stream'), 'utf8') === '密*\n'.repeat(150_000)).toBe(true);
  expect(readFileSync(join(dir, 'stderr'), 'utf8')).toBe('*');
});
