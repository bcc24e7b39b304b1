import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { programPath } from '../../src/processes/programs.ts';
import { connect } from '../../src/supervisor/client.ts';
import { scenario } from '../support/scenario.ts';
import { shown, shownTask } from '../support/socket.ts';

/** So long that whatever happens in a test happened on a wake-up, and never on a poll. */
const NO_POLLING = { POLL_INTERVAL_SECONDS: 1_000_000 };
const HELD = [{ steps: [{ say: 'at work' }, { waitFor: 'go' }, { commit: 'a.txt' }] }];

const overlaps = (calls) => calls.filter(({ startedAt }, n) => n > 0 && startedAt < calls[n - 1].endedAt);
const instanceOf = ({ cwd }) => /instances\/(\w+)\//.exec(cwd)[1];

test.for([
  ['an account', () => 'shared', 4],
  ['the one place that maxRuns allows', (name) => name, 1],
])('instances take turns at %s', async ([, accountOf, maxRuns]) => {
  const world = await scenario();
  world.configure({ maxRuns });
  world.agent.script(HELD);
  const issues = ['api', 'web'].flatMap((name) => {
    const instance = world.instance({ name, settings: { ...NO_POLLING, CLAUDE_ACCOUNT: accountOf(name) } });
    return [instance.queue(), instance.queue()];
  });
  await world.supervise();
  const waits = ({ state, reason }) => state === 'todo' && /shared|maxRuns/.test(reason);
  await shown(world, ({ tasks }) => tasks.filter(waits).length).toBe(2);
  world.agent.release('go');

  await expect.poll(() => issues.map((issue) => issue.state)).toEqual(Array(4).fill('ai-review'));
  const order = world.agent.calls().map(instanceOf);
  expect(order.slice(0, 2).sort()).toEqual(['api', 'web']);
  expect(order).toHaveLength(4);
  expect(overlaps(world.agent.calls())).toEqual([]);
});

test('a waiting instance starts when another process frees its account', async () => {
  const world = await scenario();
  const lone = world.instance({ name: 'lone', script: HELD });
  lone.queue();
  const ticking = world.start('tick', 'lone');
  await expect.poll(() => lone.agent.calls()).toHaveLength(1);
  world.configure({ instances: {} });
  const app = world.instance({ script: [{ steps: [{ commit: 'b.txt' }] }], settings: NO_POLLING });
  const issue = app.queue();
  await world.supervise();
  await shown(world, ({ accounts }) => accounts).toMatchObject([{ holder: { instance: 'lone' }, waiting: ['app'] }]);

  lone.agent.release('go');
  await expect.poll(() => issue.state).toBe('ai-review');
  expect(await ticking.exited).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('| at work') });
});

test('an instance that a lone tick drives says so, and is taken over when the tick ends', async () => {
  const world = await scenario();
  const app = world.instance({ script: HELD });
  const first = app.queue();
  const ticking = world.start('tick');
  await expect.poll(() => app.agent.calls()).toHaveLength(1);
  await world.supervise();
  await shown(world, ({ instances }) => instances[0].reason).toContain('another process, such as `ccloop tick`');

  app.agent.release('go');
  expect(await ticking.exited).toMatchObject({ exitCode: 0 });
  const second = app.queue();
  await expect.poll(() => [first.state, second.state]).toEqual(['ai-review', 'ai-review']);
  expect(app.agent.calls()).toHaveLength(2);
});

test('a broken .env and a hanging remote delay no third instance, and fixing needs no restart', async () => {
  const world = await scenario();
  world.agent.script([{ steps: [{ commit: 'a.txt' }] }]);
  const broken = world.instance({ name: 'broken', settings: { ...NO_POLLING, MAX_TURNS: 'many' } });
  const hanging = world.instance({ name: 'hanging' });
  const reached = join(hanging.stateDir, 'reached');
  hanging.git('config', 'remote.origin.uploadpack', `touch '${reached}'; sleep 600; :`);
  const [fixed, stalled] = [broken.queue(), hanging.queue()];
  await world.supervise();
  await shown(world, ({ instances }) => instances[0]).toMatchObject({
    health: 'failing',
    reason: expect.stringContaining('MAX_TURNS'),
  });
  await expect.poll(() => existsSync(reached)).toBe(true);

  const issue = world.instance({ name: 'well', settings: NO_POLLING }).queue();
  await expect.poll(() => issue.state).toBe('ai-review');
  expect([fixed.state, stalled.state]).toEqual(['ai-todo', 'ai-todo']);
  broken.set({ MAX_TURNS: 5 });
  await expect.poll(() => fixed.state).toBe('ai-review');
});

test('a bad config.json is shown while the last good one stays in force', async () => {
  const world = await scenario();
  world.instance();
  const { config } = world;
  await world.supervise();
  const path = join(world.ccloopHome, 'config.json');
  writeFileSync(path, '{"instances": ');
  await shown(world, ({ supervisor }) => supervisor.notice).toContain('config.json, line 1: this is not JSON');
  expect((await world.succeed('status')).stdout).toMatch(/config\.json, line 1[\s\S]*acme\/app/);
  rmSync(path);
  await shown(world, ({ supervisor, instances }) => `${instances.length} ${supervisor.notice}`).toMatch(/^1 .*is gone/);
  writeFileSync(path, JSON.stringify({ ...config, instances: {} }));
  await shown(world, ({ supervisor, instances }) => [supervisor.notice, instances]).toEqual([undefined, []]);
});

test('a change on a board wakes its instance, and a subscriber hears of it', async () => {
  const world = await scenario();
  const app = world.instance({ board: true, script: [{ steps: [{ commit: 'a.txt' }] }], settings: NO_POLLING });
  mkdirSync(app.boardRoot);
  await world.supervise();
  await shown(world, ({ instances }) => instances[0].health).toBe('ok');
  const client = await connect(world.env);
  const states = [];
  client.on('changed', ({ tasks = [] }) => states.push(...tasks.map((task) => task.state)));
  await client.call('subscribe', {});

  // Another home knows no supervisor, so only the board can tell.
  const env = { CCLOOP_HOME: join(world.root, 'elsewhere'), CCLOOP_STATE_DIR: app.stateDir };
  await world.succeed('add', '--title', 'Say hello', { env });
  await expect.poll(() => states.at(-1)).toBe('review');
});

test('Ctrl-C leaves the agent running, logs -f goes on through the restart, and a drain finishes only that run', async () => {
  const world = await scenario();
  const script = [{ steps: [{ say: 'before' }, { waitFor: 'go' }, { say: 'after' }, { commit: 'a.txt' }] }];
  const app = world.instance({ script });
  const issues = [app.queue(), app.queue()];
  const following = world.start('logs', '-f');
  const first = await world.supervise();
  await expect.poll(() => following.stdout).toContain('app #1  | before');
  expect(await first.kill('SIGINT')).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('keep running') });

  const second = await world.supervise();
  const draining = world.start('supervise', '--drain');
  await expect.poll(() => draining.stdout).toContain('finished 1 run');
  expect(second.ended).toBe(false);
  await shownTask(app, 2).toContain('the supervisor is draining');
  app.agent.release('go');
  expect((await Promise.all([second.exited, draining.exited])).map((each) => each.exitCode)).toEqual([0, 0]);
  expect(issues.map((issue) => issue.state)).toEqual(['ai-review', 'ai-todo']);
  expect(app.agent.calls()).toHaveLength(1);
  await expect.poll(() => following.stdout.match(/\| (before|after)$/gm)).toEqual(['| before', '| after']);
});

test('under a very long home, a second supervisor names the first, and one that was killed is replaced', async () => {
  const world = await scenario();
  world.env.CCLOOP_HOME = join(world.root, 'long '.repeat(30).trim());
  const first = await world.supervise();
  expect(await world.ccloop('supervise')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(`pid ${first.pid}`),
  });
  await first.kill('SIGKILL');
  const next = await world.supervise();
  expect((await world.succeed('status', '--json')).json.supervisor.pid).toBe(next.pid);
  expect((await next.kill()).exitCode).toBe(0);
  expect(JSON.parse(next.stdout.trim().split('\n').at(-1))).toMatchObject({ level: 'info', msg: 'Stopped.' });
});

test('metrics count what the supervisor has', async () => {
  const world = await scenario();
  world.instance({ script: HELD }).queue();
  const supervisor = await world.supervise('--metrics-port', 0);
  await expect.poll(() => supervisor.stdout).toContain('/metrics');
  const [origin] = /http:\/\/127\.0\.0\.1:\d+/.exec(supervisor.stdout);
  const get = async (path) => (await fetch(origin + path)).text();
  const expected = [
    'ccloop_runs_live 1',
    'ccloop_tasks{name="app",state="running"} 1',
    'ccloop_account_state{account="default",state="busy"} 1',
  ];
  await expect.poll(async () => (await get('/metrics')).split('\n')).toEqual(expect.arrayContaining(expected));
  expect(await get('/healthz')).toBe('ok\n');

  const taken = await world.machine('b').ccloop('supervise', '--metrics-port', new URL(origin).port);
  expect(taken).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('Choose another --metrics-port') });
});

test('an adopted run shows while GitHub is down, and one that has no agent yet keeps to maxRuns', async () => {
  const world = await scenario();
  const [first, second] = ['first', 'second'].map((name) =>
    world.instance({ name, script: HELD, settings: { CLAUDE_ACCOUNT: name } }),
  );
  const issues = [first.queue(), second.queue()];
  const ticks = [world.start('tick', 'first')];
  await expect.poll(() => first.agent.calls()).toHaveLength(1);
  const claim = world.github.pauseAt('POST /repos/acme/second/issues/1/comments', { landed: true });
  ticks.push(world.start('tick', 'second'));
  await claim.reached;
  for (const tick of ticks) await tick.kill('SIGKILL');
  claim.release();
  world.configure({ maxRuns: 1 });
  world.github.fail(/acme\/first/, 503, { times: Infinity });
  await world.supervise();

  await shownTask(first, 1).toBe('running: working on first');
  await shownTask(second, 1).toMatch(/limit of 1 run/);
  expect(second.agent.calls()).toEqual([]);
  for (const { agent } of [first, second]) agent.release('go');
  await expect.poll(() => issues[1].state).toBe('ai-review');
});

test('the work goes on when whoever reads the supervisor’s output goes away', async () => {
  const world = await scenario();
  const app = world.instance({ script: [{ steps: [{ commit: 'a.txt' }] }] });
  const child = spawn(process.execPath, [programPath('ccloop'), 'supervise'], { env: world.env });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  child.stdout.destroy();
  const issue = app.queue();
  await expect.poll(() => issue.state).toBe('ai-review');
});
