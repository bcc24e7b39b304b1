import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openAccounts } from '../../src/accounts/store.ts';
import { ANY_AGENT } from '../../src/board/agents.ts';
import { createTask } from '../../src/board/create.ts';
import { DAY, HOUR, isoTime } from '../../src/text/time.ts';
import { scenario } from '../support/scenario.ts';
import { call, shown, shownTask } from '../support/socket.ts';

const WORK = { steps: [{ commit: 'file-{{call}}' }] };
const accountsOf = (world) => openAccounts({ dir: join(world.home, '.ccloop-account-locks') }, {});
const titles = (agent) => agent.calls().map(({ prompt }) => /Task-(\w+)/.exec(prompt)[1]);
const optionOf = ({ argv }, name) => (argv.includes(name) ? argv[argv.indexOf(name) + 1] : undefined);

test('an urgent issue in the last of several repositories is next, and a low one is last', async () => {
  const world = await scenario();
  world.agent.script([{ when: 'Task-first', steps: [{ waitFor: 'go' }, ...WORK.steps] }, WORK]);
  const [a, b, c] = ['a', 'b', 'c'].map((name) => world.instance({ name }));
  a.queue({ title: 'Task-first' });
  await world.supervise();
  await expect.poll(() => titles(world.agent)).toEqual(['first']);

  a.queue({ title: 'Task-low', labels: ['ai-priority:low'] });
  b.queue({ title: 'Task-normal' });
  await shownTask(b, 1).toMatch(/waits for default/);
  await world.succeed('add', 'c', '--title', 'Task-urgent', '--priority', 'High');
  await shown(world, ({ accounts }) => accounts[0].waiting).toEqual(['c', 'b']);
  expect((await world.succeed('show', 'c', '1')).stdout).toMatch(/^Priority +high$/m);
  world.agent.release('go');

  await expect.poll(() => titles(world.agent), { timeout: 90_000 }).toEqual(['first', 'urgent', 'normal', 'low']);
  expect(c.runs).toHaveLength(1);
});

test("Opus's weekly limit rests only Opus, and a wrong model or effort makes only its own task stuck", async () => {
  const world = await scenario();
  const app = world.instance({
    settings: { AGENT_MODEL: 'opus' },
    script: [
      { when: 'Task-big', steps: [{ end: 'usage-limit', limit: 'seven_day_opus', resetsAt: Date.now() + 3 * DAY }] },
      { when: 'Task-typo', steps: [{ end: 'unknown-model' }] },
      WORK,
    ],
  });
  const issues = [
    app.queue({ title: 'Task-big' }),
    app.queue({ title: 'Task-typo', labels: ['ai-model:sonet'] }),
    app.queue({ title: 'Task-effort', labels: ['ai-model:sonnet', 'ai-effort:hihg'] }),
    app.queue({ title: 'Task-small', labels: ['AI-Model： sonnet', 'ai-effort:Low'] }),
    app.queue({ title: 'Task-untrusted' }),
  ];
  issues[4].label('ai-model:haiku', { by: 'outsider' });
  for (let runs = 0; runs < 4; runs++) await app.pass();

  expect(issues.map(({ state }) => state)).toEqual(['ai-todo', 'ai-stuck', 'ai-stuck', 'ai-review', 'ai-todo']);
  expect(issues[1].lastComment.body).toContain('could not use the model sonet');
  expect(issues[2].lastComment.body).toContain('"hihg" is not an effort');
  expect(app.agent.calls().map((one) => [optionOf(one, '--model'), optionOf(one, '--effort')])).toEqual([
    ['opus', undefined],
    ['sonet', undefined],
    ['sonnet', 'low'],
  ]);
  const { accounts, tasks } = (await world.succeed('status', '--json')).json;
  expect(accounts).toMatchObject([{ state: 'free', modelRests: [{ model: 'opus' }] }]);
  expect(tasks.find(({ id }) => id === '5').reason).toMatch(/^opus rests on default until/);
});

test('the account whose share expires first is spent down to its reserve, and then the queue is forecast', async () => {
  const world = await scenario();
  const used = (weekly) => ({ steps: [{ windows: { weekly } }, ...WORK.steps] });
  const app = world.instance({
    board: true,
    settings: { CLAUDE_ACCOUNT: 'later,sooner' },
    script: [{ account: 'sooner', nth: 1, ...used(0.7) }, used(0.85)],
  });
  const store = await accountsOf(world);
  for (const [name, left] of Object.entries({ later: 6 * DAY, sooner: DAY })) {
    await world.succeed('accounts', 'add', name, '--reserve', '20%');
    await store.update(name, (health) => ({
      ...health,
      windows: { weekly: { used: 0.1, resetsAt: isoTime(Date.now() + left) } },
    }));
  }
  for (const title of ['One', 'Two', 'Three', 'Four']) await world.succeed('add', '--title', title);
  await app.pass();
  expect((await world.succeed('status')).stdout).toContain('too little history');
  for (let runs = 0; runs < 3; runs++) await app.pass();

  expect(app.agent.calls().map(({ env }) => env.CLAUDE_ACCOUNT)).toEqual(['sooner', 'sooner', 'later']);
  const { forecast, accounts } = (await world.succeed('status', '--json')).json;
  expect(forecast.tasks).toMatchObject([{ startsAt: accounts.find(({ name }) => name === 'sooner').restUntil }]);
  expect((await world.succeed('status')).stdout).toMatch(
    /its reserve of 20% is left.*\(starts ~.*Forecast: 0 of 1 queued task/s,
  );
  expect((await world.succeed('accounts', 'resume', 'sooner')).stdout).toContain('still rests: only its reserve');
});

test('the queue can be arranged, paused as a whole and bound to its hours, with one defaults.env for all', async () => {
  const world = await scenario();
  world.agent.script([WORK]);
  const [app, board] = [world.instance(), world.instance({ name: 'docs', board: true })];
  const clock = (hours) => new Date(Date.now() + hours * HOUR).toTimeString().slice(0, 5);
  const defaults = (text) => writeFileSync(join(world.ccloopHome, 'defaults.env'), text);
  defaults(`WORK_HOURS=${clock(2)}-${clock(3)}`);
  const issues = ['held', 'cancelled', 'plain', 'raised'].map((name) => app.queue({ title: `Task-${name}` }));
  const added = await Promise.all(
    [1, 2].map((n) => world.succeed('add', 'docs', '--key', 'weekly', '--title', `Task-board ${n}`, '--json')),
  );
  expect(added.filter(({ json }) => json.duplicate)).toHaveLength(1);
  await world.supervise();
  await shownTask(app, 1).toMatch(/^todo: waits until .*WORK_HOURS/);

  await call(world, 'act', { type: 'pause', instance: 'app', task: '1' });
  await call(world, 'act', { type: 'pause', instance: 'docs', task: added[0].json.task });
  expect((await world.succeed('reopen', 'app', '1')).stdout).toContain('but held until it is unpaused');
  await world.succeed('cancel', 'app', '2');
  await world.succeed('priority', 'app', '4', 'high');
  await world.succeed('pause', '--all');
  await shown(world, ({ instances }) => instances.map(({ health }) => health)).toEqual(['paused', 'paused']);
  defaults('');
  await world.succeed('unpause', '--all');

  await expect
    .poll(() => issues.map(({ state }) => state), { timeout: 90_000 })
    .toEqual(['ai-todo', undefined, 'ai-review', 'ai-review']);
  await shownTask(board, added[0].json.task).toMatch(/^todo: held by the operator/);
  await call(world, 'act', { type: 'unpause', instance: 'app', task: '1' });
  await expect.poll(() => titles(world.agent)).toEqual(['raised', 'plain', 'held']);
});

test.for(['GitHub', 'a board'])('on %s, the reviewer is independent of the model that ran', async (tracker) => {
  const world = await scenario();
  world.agent.script([{ when: 'You are an independent reviewer', steps: [{ final: 'VERDICT: PASS' }] }, WORK]);
  const settings = { AGENT_MODEL: 'gpt-6', REVIEWER_CMD: world.agent.command, REVIEWER_MODEL: 'gpt-6-mini' };
  const app = world.instance({ board: tracker === 'a board', settings });
  if (tracker === 'GitHub') app.queue({ labels: ['ai-model:opus', 'ai-level:L3'] });
  else {
    await app.pass();
    const routing = { requiredCaps: [ANY_AGENT], createdBy: 'user', delivery: 'return_result', complexity: 'L3' };
    const requirements = { acceptance: ['Done'], outputs: ['A branch'], evidence: ['Commits'] };
    await createTask(app.boardRoot, {
      id: 'T1',
      title: 'Hard',
      body: 'Hard',
      workKey: 'hard',
      model: 'opus',
      ...routing,
      ...requirements,
    });
  }
  await app.pass();
  await app.pass();

  expect(world.agent.calls().map((one) => optionOf(one, '--model'))).toEqual(['opus', 'gpt-6-mini']);
  expect(app.runs.at(-1).outcome.cause).toBe('passed');
});
