import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { openAccounts } from '../../src/accounts/store.ts';
import { hasUnsent } from '../../src/notifications/outbox.ts';

import { MINUTE } from '../../src/text/time.ts';
import { scenario } from '../support/scenario.ts';
import { call, shown, shownTask } from '../support/socket.ts';

const WORK = { steps: [{ commit: 'a.txt' }] };
const PAST = new Date(0).toISOString();
const account = (world, name) => shown(world, ({ accounts }) => accounts.find((row) => row.name === name));
const accountsOf = (world) => openAccounts({ dir: join(world.home, '.ccloop-account-locks') }, {});

/** Settings for both channels, and what each has been told. */
async function listeners(world) {
  const file = join(world.home, 'notices');
  const posted = [];
  const server = createServer(async (request, response) => {
    posted.push(await json(request));
    response.end('ok');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const piped = () => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1).map(JSON.parse) : []);
  return {
    settings: { NOTIFY_COMMAND: `cat >> '${file}'`, NOTIFY_WEBHOOK_URL: `http://127.0.0.1:${server.address().port}/` },
    posted,
    events: () => [piped(), posted].map((notices) => notices.map(({ event }) => event).sort()),
  };
}

test('a pool runs side by side, and each run is paid for by its own account alone', async () => {
  const keys = {
    ANTHROPIC_API_KEY: 'made-up-inherited-key',
    PAID_KEY: 'made-up-paid-key',
    IDLE_KEY: 'made-up-idle-key',
  };
  const world = await scenario({ env: keys });
  await world.succeed('accounts', 'add', 'login', '--config-dir', world.home);
  world.configure({
    accounts: { ...world.config.accounts, paid: { apiKeyEnv: 'PAID_KEY' }, idle: { apiKeyEnv: 'IDLE_KEY' } },
  });
  const app = world.instance({
    script: [{ steps: [{ waitFor: 'go' }, { windows: { fiveHour: 0.5, weekly: 0.25 } }, ...WORK.steps] }],
    settings: { CLAUDE_ACCOUNT: 'login,paid', MAX_PARALLEL: 3 },
  });
  const issues = [app.queue(), app.queue(), app.queue()];
  await world.supervise();

  await expect.poll(() => app.agent.calls()).toHaveLength(2);
  await shownTask(app, 3).toMatch(/^todo: waits for login.*waits for paid/);
  const envOf = (name) => app.agent.calls().find(({ env }) => env.CLAUDE_ACCOUNT === name).env;
  const keysOf = (name) => Object.entries(envOf(name)).filter(([, value]) => Object.values(keys).includes(value));
  expect([keysOf('login'), envOf('login').CLAUDE_CONFIG_DIR]).toEqual([[], world.home]);
  expect(keysOf('paid')).toEqual([['ANTHROPIC_API_KEY', keys.PAID_KEY]]);

  app.agent.release('go');
  await expect.poll(() => issues.map(({ state }) => state)).toEqual(Array(3).fill('ai-review'));
  await account(world, 'login').toMatchObject({ billing: 'login', windows: { fiveHour: {}, weekly: {} } });
  await account(world, 'paid').toMatchObject({ billing: 'api-key' });
});

test('a lost login parks the account with one notice, and a later probe frees it', async () => {
  const world = await scenario();
  const { settings, events } = await listeners(world);
  const app = world.instance({
    script: [{ steps: [{ end: 'login-lost' }] }],
    settings: { ...settings, MAX_ATTEMPTS: 1 },
  });
  const issue = app.queue();
  const accounts = await accountsOf(world);
  const probeIsDue = () =>
    accounts.update('default', (health) => ({ ...health, parked: { ...health.parked, probeAt: PAST } }));
  await world.supervise();
  await shownTask(app, 1).toMatch(/^todo: default is parked/);
  const comments = issue.comments.length;

  await probeIsDue();
  await expect.poll(() => accounts.health('default')).toMatchObject({ failures: 2 });
  expect([issue.state, issue.comments.length]).toEqual(['ai-todo', comments]);

  app.agent.script([{ when: 'one word', steps: [{ final: 'OK' }] }, WORK]);
  await probeIsDue();
  await expect.poll(() => issue.state).toBe('ai-review');
  expect(app.agent.calls().map(({ prompt }) => prompt.includes('one word: OK'))).toEqual([false, true, true, false]);
  await expect.poll(events).toEqual(Array(2).fill(['parked', 'resumed', 'review']));
});

test('a probe that hangs when its supervisor dies does not keep the account', async () => {
  const world = await scenario();
  const app = world.instance({ script: [{ when: 'one word', steps: [{ hang: true }] }, WORK] });
  const issue = app.queue();
  const parked = { since: PAST, probeAt: PAST, reason: 'logged out' };
  await (await accountsOf(world)).update('default', () => ({ failures: 1, parked }));
  const supervisor = await world.supervise();
  await expect.poll(() => app.agent.calls()).toHaveLength(1);
  await supervisor.kill();

  await world.succeed('accounts', 'resume', 'default');
  await app.pass();
  expect([issue.state, app.agent.running()]).toEqual(['ai-review', []]);
});

test.for([
  ['its supervisor', false],
  ['no supervisor', true],
])('stop ends a summary that hangs, with %s', async ([, killed]) => {
  const world = await scenario();
  const app = world.instance({ script: [{ steps: [{ hang: true }] }] });
  app.repo.open({ body: 'Seen on retries.' });
  const issue = app.queue({ body: 'Like #1.' });
  const supervisor = await world.supervise();
  await expect.poll(() => app.agent.calls()).toHaveLength(1);
  if (killed) await supervisor.kill();

  await world.succeed('stop', 'app', '2');
  expect([issue.state, app.agent.calls().length, app.agent.running()]).toEqual(['ai-stuck', 1, []]);
});

test('outages rest the account for a minute and then two, and spend no attempt', async () => {
  const world = await scenario();
  const script = [{ nth: 1, steps: [{ end: 'outage' }] }, { nth: 2, steps: [{ end: 'rate-limit' }] }, WORK];
  const app = world.instance({ script, settings: { MAX_ATTEMPTS: 1 } });
  const issue = app.queue();
  const accounts = await accountsOf(world);
  await world.supervise();
  async function expectRest(failures, ms) {
    await expect.poll(() => accounts.health('default')).toMatchObject({ failures });
    await shownTask(app, 1).toMatch(/^todo: default rests until/);
    const restedFrom = Date.parse((await accounts.health('default')).rest.until) - ms;
    expect(app.agent.calls()).toHaveLength(failures);
    expect(restedFrom).toBeGreaterThan(app.agent.calls().at(-1).startedAt);
    expect(restedFrom).toBeLessThanOrEqual(Date.now());
  }

  await expectRest(1, MINUTE);
  await accounts.update('default', (health) => ({ ...health, rest: { ...health.rest, until: PAST } }));
  await expectRest(2, 2 * MINUTE);
  await world.succeed('accounts', 'resume', 'default');
  await expect.poll(() => issue.state).toBe('ai-review');
});

test('each limit that holds work back says so, and each event is told once on each channel', async () => {
  const world = await scenario();
  const { settings, events, posted } = await listeners(world);
  world.configure({ accounts: { default: { dailyBudgetUsd: 1 } } });
  const app = world.instance({
    script: [{ nth: 1, steps: [{ cost: 3 }, ...WORK.steps] }, { steps: [{ final: 'I cannot.' }] }],
    settings: { ...settings, MAX_OPEN_REVIEWS: 1, DAILY_BUDGET_USD: 2 },
  });
  app.queue({ title: 'Tell <!channel>' });
  const held = app.queue();
  const supervisor = await world.supervise();

  await shownTask(app, 2).toMatch(/^todo: .*MAX_OPEN_REVIEWS is 1/);
  app.set({ MAX_OPEN_REVIEWS: undefined });
  await shownTask(app, 2).toMatch(/^todo: .*the daily budget of \$2\.00 is spent/);
  // Halts have tests of their own.
  const others = () => events().map((channel) => channel.filter((event) => event !== 'halted' && event !== 'resumed'));
  await expect.poll(others).toEqual(Array(2).fill(['budget', 'budget', 'review']));
  await expect.poll(() => hasUnsent(app.stateDir)).toBe(false);
  await supervisor.kill();
  await world.supervise();
  await call(world, 'act', { type: 'tick', instance: 'app' });
  app.set({ DAILY_BUDGET_USD: undefined });
  await shownTask(app, 2).toMatch(/^todo: default has spent its daily budget of \$1\.00/);
  world.configure({ accounts: {}, minFreeDiskMb: 1e9 });
  await shownTask(app, 2).toMatch(/^todo: .*MB of disk is free/);
  expect(held.comments).toEqual([]);

  world.configure({ minFreeDiskMb: 0 });
  await expect.poll(others).toEqual(Array(2).fill(['budget', 'budget', 'review', 'stuck']));
  expect(posted.find(({ event }) => event === 'review').text).toMatch(/&lt;!channel&gt;[\s\S]*pull\/3/);
});

test('an agent over its time is ended with its children, and one that lingers keeps its result', async () => {
  const world = await scenario();
  const slow = world.instance({
    name: 'slow',
    script: [{ steps: [{ orphan: true }, { hang: true }] }],
    settings: { CLAUDE_ACCOUNT: 'other', RUN_TIMEOUT_SECONDS: 8 },
  });
  const lingering = world.instance({ script: [{ steps: [...WORK.steps, { final: 'Done.', linger: true }] }] });
  const issues = [slow.queue(), lingering.queue()];
  await world.supervise();

  await expect.poll(() => issues.map(({ state }) => state)).toEqual(['ai-stuck', 'ai-review']);
  expect(issues[0].lastComment.body).toMatch(/8 ?s/);
  expect([slow.agent.orphans().length, slow.agent.running(), lingering.agent.running()]).toEqual([1, [], []]);
});

test('an added account pays for Codex too', async () => {
  const world = await scenario({ env: { PAID_KEY: 'made-up-paid-key' } });
  world.configure({ accounts: { paid: { apiKeyEnv: 'PAID_KEY' } } });
  const app = world.instance({ settings: { CLAUDE_CMD: world.agent.codex, CLAUDE_ACCOUNT: 'paid' } });
  app.queue();
  await app.tick();
  expect(app.agent.calls()).toMatchObject([{ kind: 'codex', env: { CODEX_API_KEY: 'made-up-paid-key' } }]);
});

test('when a summary meets the usage limit, the run is not started', async () => {
  const world = await scenario();
  const app = world.instance({ script: [{ steps: [{ end: 'usage-limit' }] }] });
  app.repo.open({ body: 'Seen on retries.' });
  const issue = app.queue({ body: 'Like #1.' });
  await app.tick();
  expect(app.agent.calls()).toMatchObject([{ prompt: expect.stringMatching(/^Summarise/) }]);
  expect(issue.state).toBe('ai-todo');
});

test.for([
  ['claude', "error: unknown option '--verbose'"],
  ['codex', "error: unexpected argument '--json' found"],
])('a %s that refuses its arguments is parked, and marks no issue stuck', async ([name, complaint]) => {
  const world = await scenario();
  const command = join(world.home, name);
  writeFileSync(command, `#!/bin/sh\necho "${complaint}" >&2\nexit 2\n`, { mode: 0o755 });
  const app = world.instance({ settings: { CLAUDE_CMD: command } });
  const issues = [app.queue(), app.queue()];
  await app.pass();
  await app.pass();

  expect([app.runs.length, ...issues.map(({ state }) => state)]).toEqual([1, 'ai-todo', 'ai-todo']);
  expect(app.log).toContain(`is parked for app: its command does not start: exited with code 2: ${complaint}`);
});

test('a refusal in unknown words that meets two tasks parks the account, and is charged to neither', async () => {
  const world = await scenario();
  const { settings, posted } = await listeners(world);
  const app = world.instance({
    script: [{ steps: [{ end: 'unknown' }] }],
    settings: { ...settings, MAX_ATTEMPTS: 1, RETRY_DELAY_SECONDS: 600 },
  });
  const issues = [app.queue(), app.queue(), app.queue()];
  await world.supervise();

  await shownTask(app, 3).toMatch(/^todo: default is parked: got no reply from the model: .*Something new/);
  await expect.poll(() => issues.map(({ state }) => state)).toEqual(Array(3).fill('ai-todo'));
  expect(app.agent.calls()).toHaveLength(2);
  await expect.poll(() => posted.filter(({ event }) => event === 'parked')).toHaveLength(1);
});

test('one that meets only one task is that task’s, and parks nothing', async () => {
  const world = await scenario();
  const app = world.instance({ script: [{ when: 'Huge image', steps: [{ end: 'unknown' }] }, WORK] });
  const issues = [app.queue({ title: 'Huge image' }), app.queue()];
  await world.supervise();

  await expect.poll(() => issues.map(({ state }) => state)).toEqual(['ai-stuck', 'ai-review']);
  await account(world, 'default').toMatchObject({ state: 'free' });
});
