import { expect, test } from 'vitest';
import { simulated } from './simulated.ts';

async function setUp(options = {}) {
  const github = await simulated(options);
  const ask = (route, body = undefined, headers = {}) => {
    const [method, path] = route.split(' ');
    return fetch(new URL(path.replace('~', '/repos/acme/app'), github.url), {
      method,
      body: JSON.stringify(body),
      headers: { authorization: `token ${github.token}`, ...headers },
    });
  };
  const read = async (path, headers = {}) => (await ask(`GET ${path}`, undefined, headers)).json();
  return { github, repo: github.repo('acme/app'), ask, read };
}

test('an unchanged list is a 304 that costs no quota, and pages link through the repository id', async () => {
  const { github, repo, ask, read } = await setUp();
  for (const title of ['a', 'b', 'c']) repo.open({ title, labels: ['ai-todo'] });
  const route = 'GET ~/issues?per_page=2&labels=AI-Todo';
  const { headers } = await ask(route);
  const [, next] = /<([^>]+)>; rel="next"/.exec(headers.get('link'));
  expect(next).toContain(`/repositories/${repo.id}/issues`);
  expect(await read(next)).toMatchObject([{ title: 'a' }]);

  const again = () => ask(route, undefined, { 'if-none-match': headers.get('etag') });
  expect((await again()).status).toBe(304);
  expect(github.tally()).toMatchObject({ total: 3, charged: 2, notModified: 1 });
  repo.issue(3).comment('more');
  expect((await again()).status).toBe(200);
});

test('a pull request needs real commits, is opened once, and closes its issue when merged', async () => {
  const { repo, ask, read } = await setUp();
  const issue = repo.open();
  const open = async () =>
    (await ask('POST ~/pulls', { title: 't', body: 'Closes #1', head: 'fix', base: 'main' })).json();
  expect((await open()).errors).toMatchObject([{ field: 'head' }]);
  repo.git('branch', 'fix', 'main');
  expect((await open()).errors[0].message).toContain('No commits');
  const commit = repo.commit('fix', { 'a.txt': 'a' });
  expect((await open()).head.sha).toBe(commit);
  expect((await open()).errors[0].message).toContain('already exists');

  const fork = repo.fork();
  fork.commit('fix', { 'b.txt': 'b' });
  repo.openPull({ branch: 'fix', from: fork });
  expect(await read('~/pulls?head=acme:fix')).toMatchObject([{ number: 2 }]);
  repo.pulls[0].merge();
  expect([issue.isOpen, repo.file('main', 'a.txt')]).toEqual([false, 'a']);
});

test('faults land or not as they are named', async () => {
  const { github, repo, ask, read } = await setUp();
  const issue = repo.open();
  github.fail('POST /comments', 502);
  github.fail('POST /comments', 'landed-then-dropped');
  expect((await ask('POST ~/issues/1/comments', { body: 'lost' })).status).toBe(502);
  await expect(ask('POST ~/issues/1/comments', { body: 'landed' })).rejects.toThrow();
  expect(issue.conversation).toBe('landed');
  github.fail('GET', 'cut-body');
  await expect(read('~/issues')).rejects.toThrow();

  const gate = github.pauseAt('GET /issues/1');
  const asked = read('~/issues/1');
  await gate.reached;
  issue.close();
  gate.release();
  expect((await asked).state).toBe('closed');
});

test('lists lag, a renamed repository redirects, and the quota runs out', async () => {
  const { github, repo, ask, read } = await setUp({ rateLimit: 5 });
  const issue = repo.open({ labels: ['ai-todo'] });
  github.lagMs = 600_000;
  issue.moveTo('ai-running').comment('new');
  expect(await read('~/issues?labels=ai-todo')).toHaveLength(1);
  expect(await read('~/issues/1/comments')).toEqual([]);
  github.clockOffsetMs = 600_000;
  expect(await read('~/issues/1/comments')).toHaveLength(1);
  repo.rename('acme/shop');
  expect((await read('~')).full_name).toBe('acme/shop');
  expect((await ask('GET /user')).status).toBe(403);
});

test('a private image opens only by its signed link, without a token', async () => {
  const { github, repo, ask, read } = await setUp();
  const url = github.attach('pixels', { private: true });
  repo.open({ body: `![](${url})` });
  const { body_html } = await read('~/issues/1', { accept: 'application/vnd.github.full+json' });
  const [, signed] = /src="([^"]+)"/.exec(body_html);
  expect([(await ask(`GET ${url}`)).status, (await ask(`GET ${signed}`)).status]).toEqual([404, 400]);
  expect(await (await fetch(signed)).text()).toBe('pixels');
});
