import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scenario } from '../support/scenario.ts';
import { put } from '../support/scratch.ts';
import { terminalFor } from '../support/tmux.ts';
import { CLI } from '../tui/console.ts';

/** The demo makes some twenty runs. */
const SLOW = { timeout: 240_000 };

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

test(
  'with no terminal and no sandbox the demo runs to its end, prints its digest, and leaves nothing',
  SLOW,
  async () => {
    const { world, traces, env } = await setUp();
    put(join(world.root, 'bin/bwrap'), '#!/bin/sh\nexit 1\n');

    const { stdout } = await world.succeed('demo', { env: { ...env, PATH: `${world.root}/bin:${env.PATH}` } });

    expect(stdout).toContain('The agent is a script');
    expect(stdout).toMatch(
      /Needs you \(4\)\n {2}docs D4 .*asks: Simplified or Traditional.*\n {2}api A1 .*retries: not yet.*\n {2}api A2 .*\n {2}docs D1 /,
    );
    expect(stdout).toMatch(/Ready to merge \(7\)\n {2}api A3 .*\n {2}api A4 .*: on A3 · /);
    expect(stdout).toMatch(/Waiting \(2\)\n {2}docs D3 .*conflicts with D2 in guide.md\n {2}api A6 .*needs A1/);
    expect(traces()).toEqual([]);
  },
);

test(
  'in a terminal, a merge, an answer, unblock, reopen and a restore work, and quitting mid-run leaves nothing',
  SLOW,
  async (context) => {
    const { tmp, traces, env } = await setUp();
    const terminal = await terminalFor(context, [process.execPath, CLI, 'demo'], { env, columns: 160, rows: 48 });
    await terminal.sees('the agent is a script', /stuck +api +A2/);
    await terminal.sees(/stuck +api +A1/, /blocked +api +A6/);
    await terminal.sees(/ready +api +A3/);
    const only = async (id, title) => {
      await terminal.press('1', '/', 'C-u', title, 'Enter');
      await terminal.sees('1 of 1', new RegExp(`▸ \\w+ +api +${id}`));
    };

    await terminal.sees(/ready +api +A4 .* on A3 /);
    await only('A4', 'Document the rate');
    await terminal.press('m');
    await terminal.sees('Merge 2 tasks?', /1\. \w+ A3 /, /2\. \w+ A4 .*builds on A3/);
    await terminal.press('y');
    await terminal.sees('Merged 2 tasks.');
    const api = join(tmp, readdirSync(tmp)[0], 'api');
    for (const file of ['README.md', 'src/limits.js']) {
      expect(readFileSync(join(api, file), 'utf8')).toContain('X-RateLimit-Remaining');
    }

    await terminal.press('/', 'C-u', 'Enter');
    await terminal.sees(/question +docs +D4 .*Simplified or Traditional/);
    await terminal.press('g');
    await terminal.seesSelected('D4');
    await terminal.press('c', 'Simplified', 'Enter');
    await terminal.sees('The agent goes on with your answer.');

    await only('A6', 'Document webhook');
    await terminal.press('u');
    await terminal.sees(/(todo|running) +api +A6/);

    await only('A1', 'Retry webhook delivery');
    await terminal.press('r');
    await terminal.sees('Reopen api A1?');
    await terminal.press('y');
    await terminal.sees(/(todo|running) +api +A1/);

    await only('A2', 'Keep sessions');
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
  },
);
