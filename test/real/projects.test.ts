// Ordinary projects in the sandbox, with no setting for it.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { scenario } from '../support/scenario.ts';
import { put } from '../support/scratch.ts';
import './support/agents.ts';
import { npmRegistry } from './support/registry.ts';

const COMMIT = [{ steps: [{ commit: 'a.txt' }] }];

test('a Node project passes npm ci and its tests, with no registry token, and the next task finds a warm cache', async () => {
  const [world, registry] = [await scenario(), await npmRegistry()];
  put(join(world.home, '.npmrc'), registry.npmrc);
  const policy = { SETUP_COMMAND: 'npm ci', TEST_COMMAND: 'node -p "require(process.argv[1])" walrus | grep tusks' };
  const app = world.instance({ script: COMMIT, files: registry.files, policy });

  for (const issue of [app.queue(), app.queue()]) {
    await app.tick();
    expect(issue.state, app.log).toBe('ai-review');
  }
  expect(app.repo.pulls.map(({ body }) => body)).toEqual(Array(2).fill(expect.stringContaining('passed')));
  expect(registry.requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([
    ['/walrus.tgz', undefined],
  ]);
});

test('a Python project passes its setup and tests in a venv', async (context) => {
  needs(context, 'python3');
  const world = await scenario();
  const files = {
    '.gitignore': '.venv\n__pycache__\n',
    'wheel/walrus.py': "word = 'tusks'\n",
    'wheel/walrus-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: walrus\nVersion: 1.0\n',
    'wheel/walrus-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    'wheel/walrus-1.0.dist-info/RECORD': '',
    'test_app.py':
      "import unittest, walrus\nclass App(unittest.TestCase):\n  def test_word(self): self.assertEqual(walrus.word, 'tusks')\n",
  };
  const wheel = '/tmp/walrus-1.0-py3-none-any.whl';
  const policy = {
    SETUP_COMMAND: `python3 -m venv .venv && (cd wheel && python3 -m zipfile -c ${wheel} *) && .venv/bin/pip install --no-index ${wheel}`,
    TEST_COMMAND: '.venv/bin/python -m unittest test_app',
  };
  const app = world.instance({ script: COMMIT, files, policy });
  const issue = app.queue();
  await app.tick();

  expect(issue.state, app.log).toBe('ai-review');
  expect(app.repo.pulls[0].body).toContain('test_app` passed');
});

test('two tasks listen on port 3000 at the same time', async () => {
  const world = await scenario();
  // Each listens until both do, and then checks that the answer on that port is its own.
  const server = `
    const { readdirSync, writeFileSync } = require('node:fs');
    const name = require('node:path').basename(process.cwd());
    require('node:http').createServer((_, response) => response.end(name)).listen(3000, () => {
      writeFileSync(process.env.SHARED + '/' + name, '');
      setInterval(async () => {
        if (readdirSync(process.env.SHARED).length < 2) return;
        process.exit((await (await fetch('http://localhost:3000')).text()) === name ? 0 : 1);
      }, 50);
    });`;
  const app = world.instance({
    script: COMMIT,
    files: { 'server.js': server },
    settings: { TEST_COMMAND: 'node server.js', MAX_PARALLEL: 2, MAX_ATTEMPTS: 1 },
  });
  const issues = [app.queue(), app.queue()];
  await world.supervise();

  await expect.poll(() => issues.map(({ state }) => state)).toEqual(['ai-review', 'ai-review']);
  expect(readdirSync(world.shared)).toHaveLength(2);
});
