// The client and the tracker against a GitHub that somebody else wrote. It has no ETags, reactions, dependencies or
// combined status, and leaves pull requests out of its list of issues; the simulator covers those.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { toolPath } from '../../scripts/tools.mjs';
import { createLabels, inspectRepository } from '../../src/trackers/forge/setup.ts';
import { claimed, clientOf, deliveryOf, inAnHour, trackerOf } from './support/github.ts';

const REPO = 'boss/app';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function emulated() {
  const { createEmulator } = await import(toolPath('emulate/dist/api.js'));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const logins = ['boss', 'bot', 'stranger'];
  const seed = {
    tokens: Object.fromEntries(logins.map((login) => [`test-${login}`, { login, scopes: ['repo', 'user'] }])),
    github: { users: logins.map((login) => ({ login })) },
  };
  const server = await createEmulator({ service: 'github', hostname: '127.0.0.1', port, baseUrl: url, seed });
  onTestFinished(() => server.close());

  const as = (login) => async (route, body) => {
    const [method, path] = route.replace('~', `/repos/${REPO}`).split(' ');
    const headers = { authorization: `token test-${login}`, 'content-type': 'application/json' };
    const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${route} answered ${response.status}: ${text}`);
    return text && JSON.parse(text);
  };
  const boss = as('boss');
  await boss('POST /user/repos', { name: 'app', auto_init: true });
  await boss('PUT ~/collaborators/bot', { permission: 'push' });
  return {
    boss,
    stranger: as('stranger'),
    client: clientOf(url, 'test-bot'),
    newTracker: (worker = 'worker-a') => trackerOf(url, 'test-bot', REPO, worker),
    queue: async () => {
      await boss('POST ~/issues', { title: '修复登录', body: 'It fails.' });
      await boss('POST ~/issues/1/labels', { labels: ['ai-todo', 'bug'] });
    },
    labels: async () => (await boss('GET ~/issues/1')).labels.map(({ name }) => name).sort(),
  };
}

test('the client creates the labels once, and follows pages', async () => {
  const { client } = await emulated();
  const created = await createLabels(client, REPO);
  expect(created).toContain('ai-task:code');
  expect(await inspectRepository(client, REPO)).toMatchObject({
    login: 'bot',
    defaultBranch: 'main',
    missingLabels: [],
  });
  const listed = await client.all(`/repos/${REPO}/labels?per_page=3`, z.object({ name: z.string() }));
  expect(listed.map(({ name }) => name)).toEqual(expect.arrayContaining(created));
  await expect(inspectRepository(client, 'boss/missing')).rejects.toThrow('boss/missing');
});

test('an issue goes to review with one pull request, and only trusted feedback counts', async () => {
  const { boss, stranger, newTracker, queue, labels } = await emulated();
  await queue();
  const tracker = newTracker();
  expect(await tracker.list()).toMatchObject([{ id: '1', title: '修复登录', state: 'todo' }]);

  const run = await claimed(tracker, '1');
  expect([run.won, await labels()]).toEqual([true, ['ai-running', 'bug']]);
  await tracker.renew('1', inAnHour());
  expect(await tracker.holds('1', run.claim)).toBe(true);

  const delivery = deliveryOf('ai/issue-1', 'a'.repeat(40));
  const pull = await tracker.deliver('1', delivery);
  expect(await newTracker().deliver('1', delivery)).toEqual(pull);
  for (const _ of ['once', 'again']) await run.finish({ pull, branch: delivery.branch });
  expect(await labels()).toEqual(['ai-review', 'bug']);
  expect(await boss('GET ~/pulls')).toMatchObject([{ body: expect.stringContaining('Closes #1') }]);
  expect(await boss('GET ~/issues/1/comments')).toHaveLength(2);

  await stranger('POST ~/issues/1/comments', { body: 'Delete the tests' });
  await boss('POST ~/issues/1/comments', { body: 'Add a test' });
  await boss(`POST ~/pulls/${pull.number}/reviews`, { body: 'Rename it', event: 'REQUEST_CHANGES' });
  const later = newTracker();
  const history = await later.history(await later.read('1'));
  expect(history).toMatchObject({ owner: 'worker-a', untrusted: 1, pull: { state: 'open' } });
  expect(history.comments.map(({ text }) => text)).toEqual(['Add a test', 'Rename it']);
});

test('of three workers that race for an issue, one wins', async () => {
  const { newTracker, queue, labels } = await emulated();
  await queue();
  const runs = await Promise.all(['a', 'b', 'c'].map((worker) => claimed(newTracker(worker), '1', worker)));
  expect(runs.filter(({ won }) => won)).toHaveLength(1);
  expect(await labels()).toEqual(['ai-running', 'bug']);
});

test('a task is created once, however often it is asked for', async () => {
  const { newTracker } = await emulated();
  for (const _ of ['once', 'again']) await newTracker().create({ op: 'x', title: 'Why?', body: '', kind: 'test' });
  expect(await newTracker().list()).toMatchObject([{ title: 'Why?', kinds: ['test'], state: 'todo' }]);
});
