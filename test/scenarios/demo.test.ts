import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scenario } from '../support/scenario.ts';
import { put } from '../support/scratch.ts';
import { terminalFor } from '../support/tmux.ts';
import { CLI } from '../tui/console.ts';

/** The demo gives its processes an environment of their own, so they are known by where they work. */
function processesIn(folder) {
  const mentions = (pid) => {
    try {
      return ['cmdline', 'environ'].some((file) => readFileSync(`/proc/${pid}/${file}`, 'utf8').includes(folder));
    } catch {
      return false;
    }
  };
  return process.platform === 'linux' ? readdirSync('/proc').filter((pid) => Number(pid) && mentions(pid)) : [];
}

async function setUp() {
  const world = await scenario();
  const tmp = join(world.root, 'tmp');
  mkdirSync(tmp);
  const traces = () => [readdirSync(tmp), readdirSync(world.home), processesIn(join(tmp, 'ccloop-demo-'))].flat();
  return { world, tmp, traces, env: { ...world.env, TMPDIR: tmp } };
}

test('with no terminal and no sandbox the demo runs to its end, says what each task became, and leaves nothing', async () => {
  const { world, traces, env } = await setUp();
  put(join(world.root, 'bin/bwrap'), '#!/bin/sh\nexit 1\n');

  const { stdout } = await world.succeed('demo', { env: { ...env, PATH: `${world.root}/bin:${env.PATH}` } });

  expect(stdout).toContain('The agent is a script');
  const states = Object.fromEntries(
    [...stdout.matchAll(/^\w+ +([A-Z]\d) +(\w+)/gm)].map(([, id, state]) => [id, state]),
  );
  expect(states).toMatchObject({ A1: 'stuck', A2: 'stuck', A3: 'review', A4: 'blocked', D1: 'review', W1: 'review' });
  expect(traces()).toEqual([]);
});

test('in a terminal, unblock, reopen and a restore work, and quitting mid-run leaves nothing', async (context) => {
  const { tmp, traces, env } = await setUp();
  const terminal = await terminalFor(context, [process.execPath, CLI, 'demo'], { env, columns: 160, rows: 48 });
  await terminal.sees('the agent is a script', /stuck +api +A1/, /stuck +api +A2/, /blocked +api +A4/);
  const only = async (id) => {
    await terminal.press('1', '/', 'C-u', id, 'Enter');
    await terminal.sees('1 of 1', new RegExp(`▸ \\w+ +api +${id}`));
  };

  await only('A4');
  await terminal.press('u');
  await terminal.sees(/(todo|running) +api +A4/);

  await only('A1');
  await terminal.press('r');
  await terminal.sees('Reopen api A1?');
  await terminal.press('y');
  await terminal.sees(/(todo|running) +api +A1/);

  await only('A2');
  await terminal.press('b');
  await terminal.sees('src/store.js', 'r restore');
  await terminal.press('r', 'Enter', 'y');
  await terminal.sees('Restored 2 files');
  const restored = readdirSync(join(tmp, readdirSync(tmp)[0], 'restored'), { recursive: true });
  expect(restored).toContainEqual(expect.stringMatching(/src\/store\.js$/));

  await terminal.sees(/[1-9] running/);
  await terminal.press('q');
  expect(await terminal.ended()).toEqual({ code: 0, restored: true });
  expect(traces()).toEqual([]);
});
