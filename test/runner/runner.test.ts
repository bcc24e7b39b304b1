import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { identify, isAlive } from '../../src/processes/identity.ts';
import { processTable } from '../../src/processes/process-table.ts';
import { sizeOf } from '../../src/runner/output.ts';
import { runnerState, spawnRunner, stopRunner } from '../../src/runner/runner.ts';
import { scrubRunner } from '../../src/runner/scrub.ts';
import { watchCommand } from '../../src/runner/watch.ts';
import { needs, needsSandbox } from '../support/needs.ts';
import { begin, bubblewrap, run, setUp, spawner, survivors, WATCH } from './programs.ts';

const UNTIL_GO = 'echo begun; until [ -e go ]; do sleep 0.05; done';

/** Spawns the runner from another process, which is killed right after `then`. */
function spawnAndDie(world, then, stdio = 'pipe') {
  const argv = [spawner(world, `${then}; process.kill(process.pid, 'SIGKILL')`)];
  expect(() => execFileSync(process.execPath, argv, { env: world.program.env, stdio })).toThrow(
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
  expect(await run('sleep 600', { limits: { timeoutMs: 100 } })).toMatchObject({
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

test('a program that is missing exits as in a shell', async () => {
  const { dir, output } = await run('', { argv: ['no-such-program'] });
  expect([readFileSync(join(dir, 'exit'), 'utf8'), output]).toEqual(['127\n', expect.stringContaining('not found')]);
});

test('a wrapper that is missing runs nothing, and is named', async () => {
  const { cwd, passed, output } = await run('touch ran', { wrapper: ['/no/such/bwrap'] });
  expect([passed, existsSync(join(cwd, 'ran')), output]).toEqual([false, false, expect.stringContaining('/bwrap')]);
});

test("the program's variables are its own, and are neither in an argument nor in a file", async () => {
  const world = setUp(`${UNTIL_GO}; echo "$NODE_OPTIONS \${#KEY}"`);
  Object.assign(world.program.env, { NODE_OPTIONS: '--require=/no/such/file', KEY: 'made-up-secret' });
  const { identity } = await begin(world);
  // On macOS a scan cannot tell a process's arguments from its variables.
  const family = process.platform === 'linux' ? processTable.scan().filter(({ group }) => group === identity.pid) : [];
  const files = readdirSync(world.dir).map((name) => readFileSync(join(world.dir, name), 'utf8'));
  expect([...files, ...family.map(({ commandLine }) => commandLine())].join()).not.toContain('made-up-secret');
  writeFileSync(join(world.cwd, 'go'), '');
  expect((await watchCommand(world.dir, WATCH)).output).toBe('begun\n--require=/no/such/file 14\n');
});

test('a program that opens its streams again loses nothing, and cannot change its prompt', async () => {
  const script = 'echo a; echo b >/dev/stdout; echo c >&2; echo d >/dev/stderr; cat /dev/stdin; : >/dev/stdin';
  const { dir, output } = await run(script, { input: 'prompt\n' });
  expect([output, readFileSync(join(dir, 'prompt'), 'utf8')]).toEqual(['a\nb\nprompt\nc\nd\n', 'prompt\n']);
});

test('a file that the parent was left with does not reach the program', async (context) => {
  if (process.platform !== 'linux') context.skip();
  const world = setUp('ls /proc/self/fd');
  const file = openSync(join(world.cwd, 'lock'), 'w');
  spawnAndDie(world, 'runner.start()', [...Array(40).fill('ignore'), file]);
  closeSync(file);
  expect((await watchCommand(world.dir, WATCH)).output).toBe('0\n1\n2\n3\n');
});

describe.for(['on', 'off'])('with the sandbox %s, and nobody watching', (sandbox) => {
  function setUpIn(context, script, limits = {}) {
    needs(context, 'setsid');
    if (sandbox === 'on') needsSandbox(context);
    // The child has no parent, session, variable or open file in common with the run.
    const orphan = `(setsid env -i /bin/sh -c ': >here; while sleep 1; do :; done' "$PWD" <&- >&- 2>&- &)`;
    const world = setUp(`${orphan}; until [ -e here ]; do sleep 0.02; done; ${script}`);
    Object.assign(world.program.limits, limits);
    if (sandbox === 'on') world.program.wrapper = bubblewrap(world.cwd);
    return world;
  }
  const CLEANS_UP =
    "trap 'echo term; sleep 0.3; echo clean; exit 3' TERM; echo begun; while :; do sleep 1 & wait; done";

  test('nothing outlives the program', async (context) => {
    const world = setUpIn(context, UNTIL_GO);
    await begin(world);
    expect(survivors(world)).not.toEqual([]);
    writeFileSync(join(world.cwd, 'go'), '');
    await expect.poll(() => runnerState(world.dir)).toBe('ended');
    expect(survivors(world)).toEqual([]);
  });

  test('at a limit the program cleans up, and nothing is left', async (context) => {
    const world = setUpIn(context, CLEANS_UP.replace('begun', 'begun; seq 400 >&2'), { maxOutputBytes: 1000 });
    await begin(world);
    await expect.poll(() => runnerState(world.dir)).toBe('ended');
    expect([readFileSync(join(world.dir, 'exit'), 'utf8'), survivors(world)]).toEqual(['3\n', []]);
  });

  test('a stop is one SIGTERM, and waits for the clean-up', async (context) => {
    const world = setUpIn(context, CLEANS_UP);
    await begin(world);
    await stopRunner(world.dir);
    expect([readFileSync(join(world.dir, 'stream'), 'utf8'), survivors(world)]).toEqual(['begun\nterm\nclean\n', []]);
  });
});

describe.for([
  ['deleted', (path) => rmSync(path, { force: true })],
  ['emptied', (path) => writeFileSync(path, '')],
  ['garbled', (path) => writeFileSync(path, '{"v":7,"identity":\0')],
  ['set to 0', (path) => writeFileSync(path, '0\n')],
  ['made folders', (path) => [rmSync(path, { force: true }), mkdirSync(path)]],
])("with the runner's files %s", ([, damage]) => {
  async function damaged() {
    const world = setUp(`${UNTIL_GO}; echo done`);
    const runner = await begin(world);
    for (const name of ['runner.json', 'started', 'exit', 'cutoff.json']) damage(join(world.dir, name));
    expect(runnerState(world.dir)).toBe('alive');
    return { ...world, runner };
  }

  test('the run is followed to its end', async () => {
    const { cwd, dir } = await damaged();
    const watching = watchCommand(dir, WATCH);
    writeFileSync(join(cwd, 'go'), '');
    expect(await watching).toEqual({ passed: true, lost: false, output: 'begun\ndone\n' });
    expect(runnerState(dir)).toBe('ended');
  });

  test('the run can be stopped', async () => {
    const { dir, runner } = await damaged();
    expect(await watchCommand(dir, { stopRequested: () => 'enough' })).toMatchObject({
      passed: false,
      output: expect.stringContaining('ended: enough'),
    });
    expect(isAlive(runner.identity)).toBe(false);
  });
});

test('a run whose folder is gone ends', async () => {
  const world = setUp(UNTIL_GO);
  const { identity } = await begin(world);
  rmSync(world.dir, { recursive: true });
  await expect.poll(() => isAlive(identity)).toBe(false);
  expect(processTable.scan().filter(({ group }) => group === identity.pid)).toEqual([]);
});

describe('a shell runner, as release 2b6a63d started them', () => {
  const SHELL = `d=$1; shift; trap : TERM; : >"$d/started"; (exec "$@") >>"$d/stream" 2>>"$d/stderr"; echo $? >"$d/exit"`;

  async function beginOld() {
    const { cwd, dir, program } = setUp(`${UNTIL_GO}; echo done`);
    const tag = randomUUID();
    mkdirSync(dir);
    const options = { cwd, env: { ...program.env, CCLOOP_RUN_TAG: tag }, detached: true, stdio: 'ignore' };
    const identity = identify(spawn('/bin/sh', ['-c', SHELL, 'ccloop-runner', dir, ...program.argv], options).pid);
    writeFileSync(join(dir, 'runner.json'), JSON.stringify({ v: 1, identity, tag, spawnedAt: 1 }));
    await expect.poll(() => sizeOf(join(dir, 'stream'))).toBeGreaterThan(0);
    return { cwd, dir, identity };
  }

  test('is followed to its end', async () => {
    const { cwd, dir } = await beginOld();
    const watching = watchCommand(dir, WATCH);
    writeFileSync(join(cwd, 'go'), '');
    expect(await watching).toEqual({ passed: true, lost: false, output: 'begun\ndone\n' });
  });

  test('is stopped with a reason, even without its record', async () => {
    const { dir, identity } = await beginOld();
    rmSync(join(dir, 'runner.json'));
    await stopRunner(dir, { reason: 'ran out of time', requested: false });
    expect(isAlive(identity)).toBe(false);
    expect((await watchCommand(dir, WATCH)).output).toContain('ended: ran out of time');
  });
});
