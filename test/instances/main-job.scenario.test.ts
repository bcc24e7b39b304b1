import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scenario } from '../support/scenario.ts';

const COMMITS = [{ steps: [{ commit: 'a.txt', message: 'Add a' }] }];

test('a labelled issue becomes one pull request in 25 requests, and an idle tick is one 304', async () => {
  const world = await scenario();
  const final = '<pr-title>Add the letter a</pr-title>\n<pr-body>\nIt was missing.\n</pr-body>';
  const script = [{ steps: [{ commit: 'a.txt' }, { cost: 0.25 }, { final }] }];
  const app = world.instance({ script, policy: { TEST_COMMAND: 'test -f a.txt', COMMIT_GUIDANCE: 'Be brief' } });
  app.write('notes.txt', 'mine');
  const issue = app.queue({ title: 'Need an a', body: 'Please add it.', labels: ['bug'] });
  const checkout = () => [app.git('status', '--porcelain', '--branch'), app.git('rev-parse', 'HEAD')];
  const before = checkout();

  await app.tick();

  expect(issue.labels).toEqual(['bug', 'ai-review']);
  expect(app.repo.pulls).toMatchObject([{ branch: 'ai/issue-1', base: 'main', title: 'Add the letter a' }]);
  expect(app.repo.pulls[0].body).toMatch(/It was missing\.[\s\S]*`test -f a.txt` passed[\s\S]*Closes #1/);
  expect(issue.ccloopEvents.map(({ type }) => type)).toEqual(['claim', 'result']);
  expect(issue.lastComment.body).toMatch(/pull\/2[\s\S]*turns? · \$0\.25/);
  expect(app.agent.calls()[0].prompt).toMatch(/Be brief[\s\S]*Need an a[\s\S]*Please add it\./);
  expect(app.runs).toMatchObject([{ phase: 'done', branch: 'ai/issue-1', outcome: { cause: 'delivered' } }]);
  expect(checkout()).toEqual(before);
  expect(world.github.tally().total).toBeLessThanOrEqual(25);
  expect(world.github.tally().contentCreated).toBe(3);
  app.git('checkout', 'ai/issue-1');

  app.repo.pulls[0].merge();
  await app.tick();
  const idleFrom = world.github.requests.length;
  await app.tick();
  expect(world.github.tally(idleFrom)).toMatchObject({ total: 1, notModified: 1 });
  expect((await world.ccloop('audit')).exitCode).toBe(0);
});

test('three workers that race for an issue give one run and one pull request', async () => {
  const world = await scenario();
  const apps = [world, world.machine('b'), world.machine('c')].map((machine) => machine.instance({ script: COMMITS }));
  const issue = apps[0].queue();
  const gates = [];
  world.github.before('POST /comments', () => new Promise((open) => gates.push(open)), { times: 3 });

  const ticks = apps.map((app) => app.tick());
  await expect.poll(() => gates).toHaveLength(3);
  for (const open of gates) open();
  await Promise.all(ticks);

  expect(
    issue.ccloopEvents
      .map(({ type }) => type)
      .sort()
      .join(' '),
  ).toBe('abandon abandon claim claim claim result');
  expect(apps.flatMap((app) => app.agent.calls())).toHaveLength(1);
  expect(apps.flatMap((app) => app.runs)).toHaveLength(1);
  expect(apps[0].repo.pulls).toHaveLength(1);
  expect(issue.state).toBe('ai-review');
});

test('of two instances on one account, the one that waits writes nothing and says why', async () => {
  const world = await scenario();
  const first = world.instance({ name: 'first', script: [{ steps: [{ waitFor: 'go' }, { commit: 'a.txt' }] }] });
  const second = world.instance({ name: 'second', script: COMMITS });
  first.queue();
  const waiting = second.queue();
  const running = world.start('tick', 'first');
  await expect.poll(() => first.agent.calls()).toHaveLength(1);

  await second.tick();
  expect(world.github.requests.filter(({ method, path }) => method !== 'GET' && path.includes('second'))).toEqual([]);
  expect((await world.ccloop('status', 'second')).stdout).toContain('waits for default, in use by first');

  first.agent.release('go');
  await running.exited;
  await second.tick();
  expect(waiting.state).toBe('ai-review');
});

test.for([
  ['a bad token', { GH_TOKEN: 'ghp_wrong' }, /token/i],
  ['a missing repository', { REPO: 'acme/gone' }, /acme\/gone/],
  ['a missing agent command', { CLAUDE_CMD: 'no-such-agent' }, /no-such-agent was not found.*CLAUDE_CMD/],
  ['a bad value in .env', { MAX_TURNS: 'lots' }, /\.env.*MAX_TURNS/],
  ['a failing SETUP_COMMAND', { SETUP_COMMAND: 'echo no network; exit 1' }, /SETUP_COMMAND failed.*no network/],
])('%s gives one clear message, and leaves the issue alone', async ([, settings, message]) => {
  const world = await scenario();
  const app = world.instance({ settings });
  const issue = app.queue();

  const { exitCode, output } = await world.ccloop('tick');

  expect(exitCode).toBe(1);
  expect(output.split('\n').filter((line) => message.test(line))).toHaveLength(1);
  expect(output).not.toMatch(/^\s+at /m);
  expect(issue).toMatchObject({ state: 'ai-todo', comments: [] });
});

test('a dry run gives each task its step in the order of the queue, and writes nothing', async () => {
  const world = await scenario();
  const app = world.instance({ settings: { AGENT_LEVEL: 'L2' } });
  app.queue({ title: 'Oldest' });
  app.queue({ title: 'Pressing', labels: ['ai-priority:high'] });
  app.queue({ title: 'Too hard', labels: ['ai-level:L4'] });
  app.queue({ title: 'Two kinds', labels: ['ai-task:test', 'ai-task:code'] });
  app.repo.open({ title: 'Nobody’s', labels: ['ai-paused'] });

  const { stdout } = await app.tick('--dry-run');

  expect(stdout.trim().split('\n').slice(1)).toEqual([
    expect.stringMatching(/#2 +run /),
    expect.stringMatching(/#5 +wait .*ownerless/),
    expect.stringMatching(/#1 +wait /),
    expect.stringMatching(/#3 +wait .*needs level L4/),
    expect.stringMatching(/#4 +record .*more than one kind/),
  ]);
  expect(world.github.tally().writes).toBe(0);
  expect(app.runs).toEqual([]);
});

test('a damaged file is set aside and reported, and the work goes on', async () => {
  const world = await scenario();
  const script = [{ nth: 1, steps: [{ commit: 'a.txt' }, { end: 'max-turns' }] }, ...COMMITS];
  const app = world.instance({ script });
  const issue = app.queue();
  await app.tick();
  const memory = join(app.stateDir, 'tasks/1.json');
  writeFileSync(memory, readFileSync(memory, 'utf8').slice(0, 20));

  await app.tick();

  expect(app.log).toMatch(/1\.json is damaged.*set aside/);
  expect(issue.state).toBe('ai-review');
  expect(app.repo.log('ai/issue-1')).toHaveLength(2);
});
