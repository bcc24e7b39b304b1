import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { RedisServer } from '../../src/accounts/redis/server.ts';
import { MINUTE } from '../../src/text/time.ts';
import { needs } from '../support/needs.ts';
import { scenario } from '../support/scenario.ts';
import { call, shownTask } from '../support/socket.ts';

/** Two machines with an instance each, on one account whose lease is on a real server. */
async function twoMachines(context, script) {
  needs(context, 'redis-server');
  const world = await scenario();
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const options = ['--bind', '127.0.0.1', '--port', `${port}`, '--dir', world.root, '--save', ''];
  function startServer() {
    const started = spawn('redis-server', options, { stdio: 'ignore' });
    onTestFinished(() => void started.kill('SIGKILL'));
    return started;
  }
  const server = startServer();
  const url = `redis://127.0.0.1:${port}`;
  const direct = new RedisServer(url);
  await expect.poll(() => direct.get('ready?')).toBeUndefined();
  direct.close();

  const settings = { CLAUDE_ACCOUNT_LOCK_URL: url, POLL_INTERVAL_SECONDS: 2 };
  const [api, web] = [
    world.instance({ name: 'api', script, settings }),
    world.machine('b').instance({ name: 'web', script, settings }),
  ];
  return { api, web, url, server, startServer };
}

test('two supervisors with separate homes never overlap on an account', async (context) => {
  const { api, web } = await twoMachines(context, [{ steps: [{ waitFor: 'go' }, { commit: 'a.txt' }] }]);
  const issues = [api, web].flatMap((instance) => [instance.queue(), instance.queue()]);
  await api.machine.supervise();
  await expect.poll(() => api.agent.calls()).toHaveLength(1);
  await web.machine.supervise();
  await shownTask(web, 1).toBe('todo: waits for default, in use by api');
  for (const { agent } of [api, web]) agent.release('go');

  await expect.poll(() => issues.map(({ state }) => state)).toEqual(Array(4).fill('ai-review'));
  const calls = [api, web].flatMap(({ agent }) => agent.calls()).sort((a, b) => a.startedAt - b.startedAt);
  expect(calls).toHaveLength(4);
  expect(calls.filter((one, n) => n > 0 && one.startedAt < calls[n - 1].endedAt)).toEqual([]);
});

test('losing the server stops the agent within its lease, and nothing starts until it is back', {
  timeout: 3 * MINUTE,
}, async (context) => {
  const { api, web, server, startServer } = await twoMachines(context, [
    { nth: 1, steps: [{ hang: true }] },
    { steps: [{ commit: 'a.txt' }] },
  ]);
  api.set({ POLL_INTERVAL_SECONDS: 15, MAX_ATTEMPTS: 1 });
  const running = api.queue();
  await api.machine.supervise();
  await expect.poll(() => api.agent.calls()).toHaveLength(1);
  expect(api.agent.running()).not.toEqual([]);
  server.kill('SIGKILL');
  await once(server, 'exit');
  const lostAt = Date.now();

  const waiting = web.queue();
  expect((await web.machine.ccloop('tick')).output).toMatch(/lock server/);
  await expect.poll(() => api.agent.running(), { timeout: MINUTE, interval: 250 }).toEqual([]);
  expect(Date.now() - lostAt).toBeLessThan(MINUTE);

  await expect
    .poll(async () => (await call(api.machine, 'snapshot')).accounts)
    .toMatchObject([{ state: 'unreachable' }]);
  await shownTask(api, 1).toMatch(/lock server/);
  expect([api.agent.calls().length, web.agent.calls(), waiting.comments]).toEqual([1, [], []]);

  startServer();
  await expect.poll(() => running.state).toBe('ai-review');
});

test('an agent whose lease the server has given to another is postponed, and not blamed', async (context) => {
  const { api, url } = await twoMachines(context, [{ steps: [{ hang: true }] }]);
  const issue = api.queue();
  const tick = api.tick();
  await expect.poll(() => api.agent.calls()).toHaveLength(1);
  const redis = (...args) => execFileSync('redis-cli', ['-u', url, ...args], { encoding: 'utf8' }).trim();
  redis('set', redis('keys', '*lease*'), 'another', 'px', '60000');
  await tick;

  expect(issue.state).toBe('ai-todo');
  expect(issue.lastComment.body).toContain('Postponed: its lease on the account lock server was lost');
});

test('a server that restarts without its data gets the day’s spend back from the runs on disk', async (context) => {
  const script = [{ steps: [{ cost: 1 }, { commit: 'a.txt' }] }];
  const { api, web, url, server, startServer } = await twoMachines(context, script);
  const docs = api.machine.instance({ name: 'docs', script, settings: { CLAUDE_ACCOUNT_LOCK_URL: url } });
  api.machine.configure({ accounts: { default: { dailyBudgetUsd: 1 } } });
  for (const instance of [api, web]) {
    instance.queue();
    await instance.pass();
  }
  server.kill('SIGKILL');
  await once(server, 'exit');
  startServer();
  const direct = new RedisServer(url);
  onTestFinished(() => direct.close());
  const spent = async () => JSON.parse((await direct.get('ccloop:health:default')) ?? '{}').spent?.usd;
  await expect.poll(spent).toBeUndefined();

  docs.queue();
  await docs.pass();
  expect([docs.agent.calls(), await spent()]).toEqual([[], 1]);
  for (const instance of [web, api, web]) await instance.pass();
  expect(await spent()).toBe(2);
});
