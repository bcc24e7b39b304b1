import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { Budget, Budgets } from '../../../src/trackers/forge/budget.ts';
import { ForgeClient } from '../../../src/trackers/forge/client.ts';
import { createLabels, inspectRepository } from '../../../src/trackers/forge/setup.ts';
import { GITHUB } from '../../../src/trackers/github/forge.ts';
import { deliver, rig, take } from './rig.ts';

const clientOf = (github) =>
  new ForgeClient(GITHUB.api, { apiUrl: github.url, token: github.token, budgets: new Budgets() });

test.each([502, 'dropped', 'cut-body', 'too-many-requests'])('a read survives %s', async (fault) => {
  const { github, tracker, queue } = await rig();
  queue();
  github.fail('GET /issues', fault);
  expect(await tracker.list()).toHaveLength(1);
});

test('a body that is always cut is an error, never an empty list', async () => {
  const { github, tracker, queue } = await rig();
  queue();
  github.fail('GET /issues', 'cut-body', { times: Infinity });
  await expect(tracker.list()).rejects.toThrow(/did not answer/);
});

test('a write that creates something is sent once', async () => {
  const { github, queue } = await rig();
  const issue = queue();
  github.fail('POST /comments', 'landed-then-502');
  const call = { method: 'POST', path: '/repos/acme/app/issues/1/comments', body: { body: 'hi' }, creates: true };
  await expect(clientOf(github).send(call, z.unknown())).rejects.toThrow(/502/);
  expect(issue.comments).toHaveLength(1);
});

test('a bad token, a missing repository and a missing permission each name their remedy', async () => {
  const { github, worker, tracker } = await rig();
  await expect(worker('w', { token: 'ghp_wrong' }).list()).rejects.toThrow(/rejected the token.*GH_TOKEN/);
  await expect(worker('w', { repo: 'acme/nope' }).list()).rejects.toThrow(/acme\/nope was not found.*REPO/);
  const headers = { 'x-accepted-github-permissions': 'issues=read' };
  github.fail('GET /issues', { status: 403, message: 'Resource not accessible by personal access token', headers });
  await expect(tracker.list()).rejects.toThrow(/lacks permission.*Grant it issues=read/);
});

test('a long wait is an error that says until when, and holds every tracker of the token', async () => {
  const { github, worker } = await rig();
  const budgets = new Budgets();
  github.fail('*', { status: 403, message: 'secondary rate limit', headers: { 'retry-after': '600' } });
  await expect(worker('a', { budgets }).list()).rejects.toThrow(/rate limit.*until .*\d\d:\d\d/);
  await expect(worker('b', { budgets }).list()).rejects.toThrow(/rate limit/);
  expect(github.requests).toHaveLength(1);
});

test('the last of the quota is kept for publishing', async () => {
  const { github, tracker, queue } = await rig();
  const issue = queue();
  const { claim } = await take(tracker, issue);
  github.user('bot').used = 4950;
  await tracker.holds('1', claim);
  await expect(tracker.list()).rejects.toThrow(/kept for publishing/);
  await tracker.record('1', {
    op: 'r',
    cause: 'failed',
    round: claim.round,
    from: 'running',
    to: 'stuck',
    summary: 'No.',
  });
  expect(issue.state).toBe('ai-stuck');
  expect(tracker.quota().remaining).toBeLessThan(50);
});

test('new content stops at 80 a minute, and new work a little sooner', async () => {
  const budget = new Budget(GITHUB.api);
  const create = () => budget.spend(true, async () => 'sent');
  for (let count = 0; count < 72; count++) await create();
  expect(() => budget.keepReserve(true)).toThrow(/80 new/);
  for (let count = 72; count < 80; count++) await create();
  await expect(create()).rejects.toThrow(/80 new/);
  expect(await budget.spend(false, async () => 'read')).toBe('read');
});

test('polling slows as trackers join a token, and recovers as they close', async () => {
  const { github, worker } = await rig();
  const budgets = new Budgets();
  const trackers = Array.from({ length: 1000 }, () => worker('w', { budgets }));
  expect((1000 * 60_000) / budgets.of(GITHUB.api, github.url, github.token).pollInterval(15_000)).toBeLessThan(900);
  for (const tracker of trackers.slice(100)) tracker.close();
  expect(budgets.of(GITHUB.api, github.url, github.token).pollInterval(15_000)).toBe(15_000);
});

test('a renamed repository still takes reads and writes', async () => {
  const { repo, tracker, queue } = await rig();
  const issue = queue();
  repo.rename('acme/renamed');
  await deliver(tracker, issue);
  expect(issue.state).toBe('ai-review');
});

test('set-up reports what the token can do, and creates only the missing labels', async () => {
  const { github, repo } = await rig();
  repo.label('AI-Todo');
  repo.checksReadable = false;
  const client = clientOf(github);
  const inspection = await inspectRepository(client, 'acme/app');
  expect(inspection).toMatchObject({ login: 'bot', canPush: true, defaultBranch: 'main' });
  expect(await GITHUB.checks.mayRead(client, 'acme/app', 'main')).toBe(false);
  expect(inspection.missingLabels).not.toContain('ai-todo');
  expect(await createLabels(client, 'acme/app')).toEqual(inspection.missingLabels);
  expect(repo.findLabel('ai-stuck')).toBeDefined();
  expect(await createLabels(client, 'acme/app')).toEqual([]);
});

test('a compressed reply is read, and neither a redirect nor a page link takes the token elsewhere', async () => {
  const { github } = await rig();
  const elsewhere = `${github.url}/user`;
  const apiUrl = await github.listen(({ url }, response) => {
    const headers = {
      'content-type': 'application/json',
      'content-encoding': 'gzip',
      link: `<${elsewhere}>; rel="next"`,
    };
    if (url === '/moved') response.writeHead(302, { location: elsewhere }).end();
    else response.writeHead(200, headers).end(gzipSync('["支付"]'));
  });
  const client = new ForgeClient(GITHUB.api, { apiUrl, token: github.token, budgets: new Budgets() });
  expect(await client.get('/list', z.array(z.string()))).toEqual(['支付']);
  await expect(client.all('/list', z.string())).rejects.toThrow(/gets no token/);
  await expect(client.get('/moved', z.unknown())).rejects.toThrow(/302/);
  expect(github.requests).toEqual([]);
});
