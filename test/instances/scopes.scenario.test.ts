// A failure is charged to its scope: one issue's stops no other, and one instance's no other instance.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scenario } from '../support/scenario.ts';
import { shown, shownTask } from '../support/socket.ts';

const COMMIT = { steps: [{ commit: 'file-{{call}}.txt' }] };

test('a run whose files cannot be backed up makes way for the next issue, and can be stopped', async () => {
  const world = await scenario();
  const app = world.instance({
    script: [{ nth: 1, steps: [{ write: 'a.txt' }, { end: 'crash' }] }, COMMIT],
  });
  writeFileSync(join(app.stateDir, 'artifacts'), 'In the way');
  const [broken, next] = [app.queue(), app.queue()];
  await world.supervise();
  await expect.poll(() => next.state).toBe('ai-review');
  await shownTask(app, 1).toMatch(/^running: gathering failed/);

  await world.succeed('stop', 1);

  await expect.poll(() => broken.state).toBe('ai-stuck');
  expect(broken.lastComment.body).toContain('Its workspace is left as it is');
});

test('a run that cannot publish counts as an open review, so the queue is not paid for meanwhile', async () => {
  const world = await scenario();
  const app = world.instance({ script: [COMMIT], settings: { MAX_OPEN_REVIEWS: 1 } });
  app.queue();
  app.queue();
  world.github.fail('POST /pulls', { status: 403, message: 'Resource not accessible' }, { times: Infinity });
  await world.supervise();

  await shownTask(app, 1).toMatch(/publishing failed/);
  await shownTask(app, 2).toMatch(/^todo: held back/);
  expect(app.agent.calls()).toHaveLength(1);
});

test('tracked changes in a task’s folder hold only its own issue, and it says what to do', async () => {
  const world = await scenario();
  const app = world.instance({ script: [{ nth: 2, steps: [{ waitFor: 'go' }, ...COMMIT.steps] }, COMMIT] });
  const first = app.queue();
  await app.pass();
  writeFileSync(join(app.stateDir, 'workspaces/1/README.md'), 'By hand');
  first.moveTo('ai-todo');
  const second = app.queue();

  const tick = app.pass();
  await expect.poll(() => app.agent.calls()).toHaveLength(2);
  // The looks that a tick takes while it waits for its run must not replace the reason.
  await new Promise((resolve) => world.github.before('GET /issues', resolve));
  app.agent.release('go');
  await tick;

  expect([first.state, second.state]).toEqual(['ai-todo', 'ai-review']);
  expect((await world.succeed('status')).stdout).toMatch(/#1 .*commit or undo them/);
});

test('an issue that is edited just before its claim is not run on its old text', async () => {
  const world = await scenario();
  const app = world.instance({ script: [COMMIT] });
  const issue = app.queue({ body: 'Old words' });
  const isFreshRead = ({ method, path }) => method === 'GET' && path.endsWith('/issues/1');
  world.github.before(isFreshRead, () => issue.edit({ body: 'New words' }), { times: 1 });

  await expect.poll(() => app.pass().then(() => issue.state)).toBe('ai-review');

  expect(app.agent.calls()).toMatchObject([{ prompt: expect.stringContaining('New words') }]);
});

test('a refused pull request is opened on unpause, with no second run', async () => {
  const world = await scenario();
  const app = world.instance({ script: [COMMIT] });
  const issue = app.queue();
  world.github.fail('POST /pulls', { status: 422, message: 'Validation Failed' });
  await app.pass();

  await world.succeed('unpause', 1);
  await app.pass();

  expect([issue.state, app.repo.pulls.length, app.agent.calls().length]).toEqual(['ai-review', 1, 1]);
});

test('an instance’s unknown model parks the account for it alone, and a misspelt account runs nothing', async () => {
  const world = await scenario();
  world.configure({ accounts: { work: {} } });
  const on = (CLAUDE_ACCOUNT) => ({ settings: { CLAUDE_ACCOUNT } });
  const bad = world.instance({ name: 'bad', script: [{ steps: [{ end: 'unknown-model' }] }], ...on('work') });
  const good = world.instance({ name: 'good', script: [COMMIT], ...on('work') });
  const misspelt = world.instance({ name: 'misspelt', ...on('Work') });
  const [, issue] = [bad, good, misspelt].map((instance) => instance.queue());

  await bad.pass();
  await good.pass();

  expect(issue.state).toBe('ai-review');
  expect((await bad.tick('--dry-run')).stdout).toContain('work is parked for bad');
  expect((await misspelt.tick('--dry-run')).stdout).toContain('Work, which was added as work');
});

test('an agent keeps to its time limit while its instance’s settings are broken, and is never left unwatched', async () => {
  const world = await scenario();
  const app = world.instance({ script: [{ steps: [{ hang: true }] }], settings: { RUN_TIMEOUT_SECONDS: 6 } });
  app.queue();
  const tick = world.start('tick');
  await expect.poll(() => app.agent.calls()).toHaveLength(1);
  await tick.kill('SIGKILL');
  expect(await world.ccloop('instances', 'remove', 'app')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('ccloop pause app'),
  });

  app.set({ MAX_TURNS: 'lots' });
  await world.supervise();

  await expect.poll(() => app.agent.running()).toEqual([]);
});

test('SETUP_COMMAND is shown, outlives the supervisor, runs once, and a pause during it holds', async () => {
  const world = await scenario();
  const waits =
    'echo x | tee -a README.md >>$SHARED/setups; while [ -d $SHARED -a ! -f $SHARED/go ]; do sleep 0.1; done; sleep 600 &';
  const app = world.instance({ script: [COMMIT], settings: { SETUP_COMMAND: waits } });
  const issue = app.queue();
  const supervisor = await world.supervise();
  await expect.poll(() => existsSync(join(world.shared, 'setups'))).toBe(true);
  await supervisor.kill('SIGKILL');
  await world.supervise();
  await shownTask(app, 1).toBe('todo: waits for SETUP_COMMAND in the folder of #1');

  await world.succeed('pause');
  writeFileSync(join(world.shared, 'go'), '');
  await shownTask(app, 1).toBe('todo: the instance is paused');
  await world.succeed('unpause');

  await expect.poll(() => issue.state).toBe('ai-review');
  expect(readFileSync(join(world.shared, 'setups'), 'utf8')).toBe('x\n');
  expect(app.repo.file('ai/issue-1', 'README.md')).not.toContain('x');
});

test('a SETUP_COMMAND that fails after changing a tracked file holds the instance only until it is fixed', async () => {
  const world = await scenario();
  const app = world.instance({
    script: [COMMIT],
    settings: { SETUP_COMMAND: 'echo x >>README.md; cat $SHARED/fixed' },
  });
  const issue = app.queue();
  await world.supervise();
  await shown(world, ({ instances }) => instances[0].reason).toMatch(/SETUP_COMMAND failed.*fixed/s);
  expect(issue.comments).toEqual([]);

  writeFileSync(join(world.shared, 'fixed'), '');

  await expect.poll(() => issue.state).toBe('ai-review');
  expect(app.log.match(/working again/g)).toHaveLength(1);
});
