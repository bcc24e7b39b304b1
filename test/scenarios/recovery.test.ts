import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readRunner } from '../../src/runner/runner.ts';
import { scenario } from '../support/scenario.ts';

const COMMITS = [{ steps: [{ commit: 'a.txt' }] }];
const isResult = ({ method, body }) => method === 'POST' && String(body?.body).includes('"type":"result"');

function expectOneOfEach(app, issue) {
  expect(issue.state).toBe('ai-review');
  expect(app.agent.calls()).toHaveLength(1);
  expect(app.repo.pulls).toHaveLength(1);
  expect(issue.ccloopEvents.map(({ type }) => type)).toEqual(['claim', 'result']);
}

test.for([
  ['the claim', 'POST /comments'],
  ['the running label', 'POST /labels'],
  ['the pull request', 'POST /pulls'],
  ['the result', isResult],
  ['the removal of the running label', 'DELETE /ai-running'],
])('a kill just after %s rolls forward', async ([, request]) => {
  const world = await scenario();
  const app = world.instance({ script: COMMITS });
  const issue = app.queue();
  const gate = world.github.pauseAt(request, { landed: true });
  const tick = world.start('tick');
  await gate.reached;
  await tick.kill('SIGKILL');
  gate.release();

  await app.pass();

  expectOneOfEach(app, issue);
});

test.for([
  ['worktree', 'checkout'],
  ['checkout', 'worktree'],
])('a run that began in %s mode is finished in it, though the setting is now %s', async ([before, after]) => {
  const world = await scenario();
  const script = [{ steps: [{ waitFor: 'go' }, { write: 'a.txt' }] }];
  const app = world.instance({ script, settings: { WORKSPACE_MODE: before } });
  const issue = app.queue();
  const tick = world.start('tick');
  await expect.poll(() => app.agent.calls()).toHaveLength(1);
  await tick.kill('SIGKILL');
  app.set({ WORKSPACE_MODE: after });
  app.agent.release('go');

  await app.pass();

  expectOneOfEach(app, issue);
  expect(app.git('diff', '--name-only', 'origin/main', `origin/${app.repo.pulls[0].branch}`)).toBe('a.txt');
  expect(app.git('status', '--short', '--branch')).toBe('## main...origin/main');
});

test('after kill -9 the next supervisor adopts the same agent, whose account stayed held and whose log is whole', async () => {
  const world = await scenario();
  const steps = [
    { say: 'before' },
    { waitFor: 'killed' },
    { say: 'meanwhile' },
    { waitFor: 'adopted' },
    { say: 'after' },
  ];
  const app = world.instance({ script: [{ steps: [...steps, { commit: 'a.txt' }] }] });
  const issue = app.queue();
  const first = await world.supervise();
  await expect.poll(() => app.log).toContain('before');

  await first.kill('SIGKILL');
  app.agent.release('killed');
  expect((await world.ccloop('accounts', 'list', '--json')).json).toMatchObject([{ state: 'busy' }]);
  await world.supervise();
  await expect.poll(() => app.log).toContain('meanwhile');
  app.agent.release('adopted');

  await expect.poll(() => issue.state).toBe('ai-review');
  expectOneOfEach(app, issue);
  expect(app.log.match(/\b(before|meanwhile|after)$/gm)).toEqual(['before', 'meanwhile', 'after']);
});

test('a run that a reboot took counts as interrupted', async () => {
  const world = await scenario();
  const app = world.instance({ script: [{ steps: [{ commit: 'a.txt' }, { say: 'busy' }, { hang: true }] }] });
  const issue = app.queue();
  const tick = world.start('tick');
  await expect.poll(() => app.log).toContain('busy');
  await tick.kill('SIGKILL');
  const { identity } = readRunner(join(app.stateDir, 'runs', app.runs[0].id, 'agent'));
  process.kill(-identity.pid, 'SIGKILL');

  await app.pass();

  expect(issue.state).toBe('ai-paused');
  expect(app.repo.files('ai/issue-1')).toContain('a.txt');
});

test('a publish that fails is tried again without the model', async () => {
  const world = await scenario();
  const app = world.instance({ script: COMMITS });
  const issue = app.queue();
  world.github.fail('POST /pulls', 502, { times: Number.POSITIVE_INFINITY });

  expect((await world.ccloop('tick')).exitCode).toBe(1);
  expect((await world.ccloop('status')).stdout).toContain('publishing failed');
  world.github.heal();
  await app.pass();

  expectOneOfEach(app, issue);
});

test('while labels cannot be written, no agent starts and no comment is repeated', async () => {
  const world = await scenario();
  const app = world.instance({ script: [{ steps: [{ end: 'crash' }] }] });
  const issue = app.queue();
  world.github.fail('POST /labels', 403, { times: Number.POSITIVE_INFINITY });

  for (let tick = 0; tick < 3; tick++) await world.ccloop('tick');

  expect(app.agent.calls()).toEqual([]);
  expect(issue.comments).toHaveLength(1);
});

test('an expired claim is requeued with its counts, and the second makes the issue stuck', async () => {
  const world = await scenario();
  const app = world.instance({ settings: { AGENT_LEVEL: 'L1' } });
  const issue = app.queue();
  const claimAndDie = () => {
    const round = String(
      issue.events.findLast(({ event, details }) => event === 'labeled' && details.label.name === 'ai-todo').id,
    );
    const claim = {
      v: 1,
      type: 'claim',
      worker: 'worker-z',
      op: `op-${round}`,
      round,
      expires_at: '2020-01-01T00:00:00Z',
    };
    issue.comment(JSON.stringify(claim), { by: 'dev' });
    issue.moveTo('ai-running', { by: 'dev' });
  };

  claimAndDie();
  await app.pass();
  expect(issue.state).toBe('ai-todo');

  claimAndDie();
  await app.pass();
  expect(issue.state).toBe('ai-stuck');
});

test('a bad policy that is mended on the remote applies with no fetch by hand', async () => {
  const world = await scenario();
  const app = world.instance({ policy: { FIX_FAILING_CHECKS: 'perhaps' } });
  expect(await world.ccloop('tick')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('FIX_FAILING_CHECKS'),
  });

  app.repo.commit('main', { '.ccloop-policy.env': 'FIX_FAILING_CHECKS=no' });

  expect((await world.ccloop('tick')).exitCode).toBe(0);
});

test('a tick during an operator’s action does not send that action a second time', async () => {
  const world = await scenario();
  const app = world.instance({ settings: { AGENT_LEVEL: 'L1' } });
  const issue = app.repo.open({ labels: ['ai-stuck'] });
  await world.supervise();
  const gate = world.github.pauseAt('POST /comments');
  const reopen = world.start('reopen', 'app', 1);
  await gate.reached;

  const tick = world.start('tick');
  await expect.poll(async () => (await world.ccloop('status', '--json')).json.instances[0].nextTickAt).toBeUndefined();
  gate.release();
  await Promise.all([reopen.exited, tick.exited]);

  expect(issue.comments).toHaveLength(1);
  expect(issue.state).toBe('ai-todo');
});

test('queueing an issue again frees it from a dead worker’s claim, and that worker publishes nothing', async () => {
  const world = await scenario();
  const app = world.instance({ script: [{ steps: [{ waitFor: 'go' }, { commit: 'late.txt' }] }] });
  const other = world.machine('b').instance({ repo: app.repo, script: COMMITS });
  const issue = app.queue();
  const tick = world.start('tick');
  await expect.poll(() => app.agent.calls()).toHaveLength(1);
  await tick.kill('SIGKILL');

  issue.label('ai-todo');
  await other.pass();
  app.agent.release('go');
  await app.pass();

  expect([issue.state, app.repo.pulls.length]).toEqual(['ai-review', 1]);
  expect(app.repo.files('ai/issue-1')).not.toContain('late.txt');
  expect(app.log).toContain('withdrawn: It was closed');
});

test('a worktree stays through failed reads, and goes when its issue is closed', async () => {
  const world = await scenario();
  const app = world.instance({ script: [{ steps: [{ commit: 'a.txt' }, { end: 'max-turns' }] }] });
  const issue = app.queue();
  await app.pass();
  await world.succeed('pause', 1);
  const worktree = join(app.stateDir, 'workspaces/1');

  for (const fault of [502, 401, { status: 200, body: '' }]) {
    world.github.fail('GET', fault, { times: Number.POSITIVE_INFINITY });
    expect((await world.ccloop('tick')).exitCode).toBe(1);
    world.github.heal();
  }
  world.github.fail(/GET .*issues\?/, { status: 200, body: '[]' });
  await app.pass();
  expect([existsSync(worktree), issue.state]).toEqual([true, 'ai-paused']);

  issue.close();
  await app.pass();
  expect(existsSync(worktree)).toBe(false);
});
