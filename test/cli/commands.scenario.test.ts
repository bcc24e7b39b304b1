import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect } from '../../src/supervisor/client.ts';
import { socketPath } from '../../src/supervisor/socket-path.ts';
import { scenario } from '../support/scenario.ts';

test('with no supervisor: add, a dry run, a tick, and what status, runs and logs then show', async () => {
  const world = await scenario();
  const app = world.instance({ script: [{ steps: [{ say: '\x1b[2J你好' }, { commit: 'a.txt' }, { cost: 1.5 }] }] });
  const added = await world.succeed('add', '--title', '修复登录', '--body-file', '-', '--json', {
    input: 'One\r\nTwo',
  });
  expect(added.json.task).toBe('1');
  const second = app.queue({ title: 'Second' });
  expect((await app.tick('--dry-run', '--json')).json).toMatchObject([{ ref: '#1', step: 'run' }, { step: 'wait' }]);
  expect(app.agent.calls()).toEqual([]);

  expect((await app.tick()).stdout).toMatch(/app #1 {2}\| 你好\n[\s\S]*started 1 run/);
  expect(second.state).toBe('ai-todo');
  expect(app.agent.calls()[0].prompt).toContain('One\nTwo');

  const [status, runs, logs] = await Promise.all([
    world.succeed('status'),
    world.succeed('runs', '--json'),
    world.succeed('logs', '＃１', '--json'),
  ]);
  expect(status.stdout).toMatch(
    /last known state, from \d+s ago[\s\S]*default +free +\$1\.50[\s\S]*review +app +#1 +修复登录/,
  );
  expect(runs.json.totals.byAccount).toMatchObject([{ name: 'default', runs: 1, costUsd: 1.5 }]);
  expect(logs.stdout.trim().split('\n').map(JSON.parse)).toContainEqual(expect.objectContaining({ text: '你好' }));
});

test('with a supervisor: tick asks it, stop keeps a backup, and the backup can be read, restored and deleted', async () => {
  const world = await scenario();
  const script = [{ steps: [{ write: 'draft.txt', content: 'half done\n' }, { say: 'written' }, { hang: true }] }];
  const app = world.instance({ script, settings: { POLL_INTERVAL_SECONDS: 1_000_000 } });
  await world.succeed('pause');
  await world.supervise();
  const issue = app.queue();
  expect((await app.tick()).stdout).toContain('The supervisor ticked app and started 0 runs');
  await world.succeed('unpause', 'app');
  await expect.poll(() => app.log).toContain('written');
  expect(await world.ccloop('reopen', '1')).toMatchObject({ exitCode: 2 });
  await world.succeed('stop', '#1');
  await expect.poll(() => issue.state).toBe('ai-stuck');

  const [{ id }] = (await world.succeed('backups', 'list', '--json')).json;
  expect((await world.succeed('backups', 'show', id)).stdout).toContain('+half done');
  await world.succeed('backups', 'restore', 'app', id, '--to', '.', { cwd: app.workdir });
  expect(readFileSync(join(app.workdir, 'draft.txt'), 'utf8')).toBe('half done\n');
  await world.succeed('backups', 'delete', 'app', id);
  expect((await world.succeed('backups', 'list', '--json')).json).toEqual([]);
});

test('a pass that fails exits 1 and says why once, with or without a supervisor', async () => {
  const world = await scenario();
  world.instance({ settings: { MAX_TURNS: 'many' } });
  const alone = await world.ccloop('tick');
  await world.supervise();
  for (const { exitCode, output } of [alone, await world.ccloop('tick')]) {
    expect([exitCode, output.trim().split('\n')]).toEqual([1, [expect.stringContaining('MAX_TURNS')]]);
  }
});

test('bad usage exits 2 and names the cause', async () => {
  const world = await scenario();
  for (const name of ['api', 'web']) world.instance({ name });
  const cases = [
    [['reopen', '12'], 'Name an instance: api, web'],
    [['reopen', 'api'], 'Name the issue'],
    [['priority', 'api', 'high'], 'as in: ccloop priority api 12 high'],
    [['pause', 'apii'], 'no instance named "apii"'],
    [['stop', 'api', '../x'], 'is not an issue'],
    [['add', 'api', '--title', ' '], 'The title is empty'],
    [['add', 'api', '--title', 'x', '--type', 'bug'], 'not a kind of task'],
    [['backups', 'show', 'nothing'], 'no backup "nothing"'],
    [['supervise', '--metrics-port', '70000'], 'from 0 to 65535'],
  ];
  for (const [args, cause] of cases) {
    expect(await world.ccloop(...args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(cause) });
  }
  expect(world.github.requests).toEqual([]);
});

test('a deleted socket is made again, and those who were connected stay so', async () => {
  const world = await scenario();
  world.instance();
  const supervisor = await world.supervise();
  const client = await connect(world.env);
  rmSync(socketPath(world.env));

  await expect.poll(() => supervisor.output).toContain('has been made again');
  expect((await world.succeed('status', '--json')).json.supervisor.pid).toBe(supervisor.pid);
  expect((await client.call('snapshot', {})).supervisor.pid).toBe(supervisor.pid);
  expect(await supervisor.kill()).toMatchObject({ exitCode: 0 });
  expect(existsSync(socketPath(world.env))).toBe(false);
});

test("status shows the reviewer's accounts and Codex logins, with or without a supervisor", async () => {
  const world = await scenario();
  const reviewer = { REVIEWER_CMD: world.agent.command, REVIEWER_ACCOUNT: 'second' };
  world.instance({ settings: { AGENT_KIND: 'codex', CLAUDE_ACCOUNT: 'work', ...reviewer } });
  world.instance({ name: 'other' });
  const accounts = async () => (await world.succeed('status', 'app', '--json')).json.accounts.map(({ name }) => name);

  expect(await accounts()).toEqual(['codex:work', 'second']);
  await world.supervise();
  await expect.poll(accounts).toEqual(['codex:work', 'second']);
});

test('an instance is not removed while its tests run, and can be once it is paused', async () => {
  const world = await scenario();
  const started = join(world.shared, 'testing');
  const settings = { TEST_COMMAND: `touch ${started}; sleep 60` };
  world.instance({ script: [{ steps: [{ commit: 'a.txt' }] }], settings }).queue();
  await world.supervise();
  await expect.poll(() => existsSync(started)).toBe(true);

  expect(await world.ccloop('instances', 'remove', 'app')).toMatchObject({ exitCode: 2 });
  await world.succeed('pause', 'app');
  await world.succeed('instances', 'remove', 'app');
});
