// What "the tests passed" means, and whose fault it is when they do not.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scenario } from '../support/scenario.ts';

const linesOf = (path) => (existsSync(path) ? readFileSync(path, 'utf8').trimEnd().split('\n') : []);

test('a base that fails is found once and told once, and each task costs one run', async () => {
  const world = await scenario();
  const notices = join(world.root, 'notices');
  const app = world.instance({
    script: [{ steps: [{ commit: 'a.txt' }] }],
    policy: { TEST_COMMAND: 'git rev-parse HEAD >> "$SHARED/tested"; echo no database; false' },
    settings: { NOTIFY_COMMAND: `cat >> ${notices}` },
  });
  const issues = [app.queue(), app.queue(), app.queue()];
  const red = app.repo.head();
  await app.tick();
  await app.pass();
  app.repo.commit('main', { 'b.txt': 'b' });
  await app.pass();

  expect(issues.map(({ state }) => state)).toEqual(['ai-review', 'ai-review', 'ai-review']);
  expect(linesOf(join(world.shared, 'tested')).filter((commit) => commit === red)).toHaveLength(1);
  expect(app.repo.pulls[1].body).toMatch(/Not verified[\s\S]*also fails on main[\s\S]*no database/);
  const told = linesOf(notices).map((line) => JSON.parse(line));
  expect(told.filter(({ event }) => event === 'base')).toMatchObject([{ text: /fails on main itself/ }]);

  app.repo.pulls[0].setCheck('test', 'failure');
  await app.pass();
  expect(app.agent.calls()).toHaveLength(3);
});

test.each([
  ['COPY_FILES', { COPY_FILES: '.env.*, ./README.md' }, {}],
  ['.worktreeinclude', {}, { '.worktreeinclude': '\ufeff# Secrets\r\n.env.local \r\n' }],
  ['.worktreeinclude with CR line ends', {}, { '.worktreeinclude': '# Secrets\r.env.local\r' }],
])('%s gives an ignored file to the agent and the tests, and it is never committed', async (_, policy, files) => {
  const world = await scenario();
  const app = world.instance({
    script: [{ steps: [{ shell: 'cp .env.local a.txt; git add -f a.txt .env.local; git commit -qm Add' }] }],
    files: { '.gitignore': '.env.local\n', ...files },
    policy: { TEST_COMMAND: 'grep -q blue .env.local && test ! -e .env.other', ...policy },
  });
  app.write('.env.local', 'COLOUR=blue\n');
  app.write('.env.other', 'Not ignored, so not copied.\n');
  app.queue();
  await app.tick();
  expect(app.repo.pulls[0].body).toContain('passed');
  expect(app.repo.file('ai/issue-1', 'a.txt')).toBe('COLOUR=blue\n');
  expect(app.repo.files('ai/issue-1')).not.toContain('.env.local');
});

test('what setup made stays and is never committed, and setup runs again once it or the base has changed', async () => {
  const world = await scenario();
  const setUp = (name) =>
    `echo "${name} $CCLOOP_TASK $CCLOOP_BASE_BRANCH $(cat lock)" > made && ln -s /usr node_modules`;
  const app = world.instance({
    script: [{ steps: [{ shell: 'test -L node_modules && cp made a.txt; git add -A; git commit -qm Add' }] }],
    files: { '.gitignore': 'node_modules/\n', lock: '1' },
    settings: { SETUP_COMMAND: setUp('old'), TEST_COMMAND: 'test -L node_modules -a "$CCLOOP_TASK" = 1' },
  });
  app.queue();
  await app.tick();
  expect(app.repo.files('ai/issue-1')).toEqual(['.gitignore', 'README.md', 'a.txt', 'lock']);
  expect(app.repo.pulls[0].body).toMatch(/passed\. It ran in a new clone of \w{8}, after `echo/);

  app.repo.pulls[0].close();
  app.set({ SETUP_COMMAND: setUp('new') });
  app.repo.commit('main', { lock: '2' });
  await world.succeed('reopen', 'app', '1');
  await app.pass();
  expect(app.repo.file('ai/issue-1-2', 'a.txt')).toBe('new 1 main 2\n');
});

test('a file that git ignores does not help the tests, and the agent is told of it', async () => {
  const world = await scenario();
  const app = world.instance({
    script: [
      { nth: 1, steps: [{ write: 'web/lib/util.js' }, { commit: 'web/app.js' }, { write: 'lib/notes' }] },
      { steps: [{ shell: 'git add -f web/lib; git commit -qm Add' }] },
    ],
    files: { '.gitignore': 'lib/\n' },
    policy: { TEST_COMMAND: 'test ! -e web/app.js -o -e web/lib/util.js' },
  });
  const issue = app.queue();
  await app.tick();
  expect(issue.state).toBe('ai-paused');
  await app.pass();
  expect(app.agent.calls()[1].prompt).toMatch(/git ignores these files.*`web\/lib\/util.js`/);
  expect(app.repo.pulls[0].body).toContain('git ignores them: `lib/notes`\n');
});

test('the secrets of a copied file are neither posted nor pushed', async () => {
  const world = await scenario();
  const steps = [{ commit: 'a.txt' }, { commit: 'conf.js', content: 'connect("Zq8vLm2xPw7k")' }];
  const app = world.instance({
    script: [{ steps: [...steps, { final: 'postgres refused Zq8vLm2xPw7k and Hs73kdPq92.' }] }],
    files: { '.gitignore': '.env.local\n' },
    policy: { COPY_FILES: '.env.local', TEST_COMMAND: 'cut -d= -f2 .env.local; false' },
  });
  app.write('.env.local', 'DB_PASS=Zq8vLm2xPw7k\nDB=pg://app:Hs73kdPq92@db/app\nTEST_PASSWORD=postgres\n');
  const issue = app.queue();
  await app.pass();
  const published = [issue.conversation, app.repo.pulls[0].body, app.repo.git('log', '--all', '-p')].join();
  expect(published).toContain('postgres refused [redacted] and [redacted].');
  expect(published).not.toMatch(/Zq8vLm2xPw7k|Hs73kdPq92/);
});

test('a pull request says so when unfinished work joins it', async () => {
  const world = await scenario();
  const app = world.instance({
    script: [{ nth: 1, steps: [{ commit: 'a.txt' }] }, { steps: [{ commit: 'bad' }] }],
    policy: { TEST_COMMAND: 'test ! -e bad' },
  });
  const issue = app.queue();
  await app.pass();
  issue.comment('Add more');
  await app.pass();
  expect(app.repo.pulls[0].body).toContain('**Not finished.** `test ! -e bad` fails in a new clone');
});
