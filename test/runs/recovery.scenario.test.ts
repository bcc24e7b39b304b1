import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readRunner } from '../../src/runner/runner.ts';
import { git } from '../support/github/bare.ts';
import { COMMIT, inReview } from '../support/in-review.ts';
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

test('feedback is answered after the workdir has moved', async () => {
  const { app, issue } = await inReview();
  renameSync(app.workdir, `${app.workdir}-moved`);
  app.set({ WORKDIR: `${app.workdir}-moved` });
  issue.comment('One more thing');

  await app.pass();

  expect(app.repo.files('ai/issue-1')).toEqual(['README.md', 'file-1.txt', 'file-2.txt']);
});

test('a refused push is delivered after unpause, whatever another task’s agent and a person did meanwhile', async () => {
  const world = await scenario();
  const deletes = { shell: 'git branch -D ai/issue-1; git update-ref -d refs/heads/ai/issue-1' };
  const app = world.instance({ script: [{ nth: 1, ...COMMIT }, { steps: [deletes, ...COMMIT.steps] }] });
  const issue = app.queue();
  app.repo.hook('pre-receive', 'exit 1');
  await app.pass();
  app.repo.hook('pre-receive', 'exit 0');
  app.queue();
  await app.pass();
  const folder = join(app.stateDir, 'workspaces/1');
  writeFileSync(join(folder, 'README.md'), 'By hand\n');
  git(folder, 'commit', '-qam', 'By hand');

  await world.succeed('unpause', 1);
  await app.pass();

  expect([issue.state, app.agent.calls().length]).toEqual(['ai-review', 2]);
  expect(app.repo.log('ai/issue-1').sort()).toEqual(['Add file-1.txt', 'By hand']);
});

test('an agent that replaces .git has its files backed up, the issue says so, and unpause goes on with them', async () => {
  const world = await scenario();
  const steps = [{ write: 'a.txt' }, { shell: 'rm -rf .git; git init' }];
  const app = world.instance({ script: [{ nth: 1, steps }, { steps: [] }] });
  const issue = app.queue();

  await app.pass();
  expect(issue.state).toBe('ai-stuck');
  expect(issue.lastComment.body).toMatch(/its history was replaced[\s\S]*kept in backup `.*`: `a.txt`/);

  await world.succeed('unpause', 1);
  await app.pass();
  expect(app.repo.files('ai/issue-1')).toEqual(['README.md', 'a.txt']);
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

test('a bad policy that is fixed on the remote applies with no fetch by hand', async () => {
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

test('a task’s folder stays through failed reads, and goes when its issue is closed, its ignored files backed up', async () => {
  const world = await scenario();
  const app = world.instance({
    files: { '.gitignore': 'out/' },
    script: [{ steps: [{ commit: 'a.txt' }, { write: 'out/results.csv' }, { end: 'max-turns' }] }],
  });
  const issue = app.queue();
  await app.pass();
  await world.succeed('pause', 1);
  const folder = join(app.stateDir, 'workspaces/1');

  for (const fault of [502, 401, { status: 200, body: '' }]) {
    world.github.fail('GET', fault, { times: Number.POSITIVE_INFINITY });
    expect((await world.ccloop('tick')).exitCode).toBe(1);
    world.github.heal();
  }
  world.github.fail(/GET .*issues\?/, { status: 200, body: '[]' });
  await app.pass();
  expect([existsSync(folder), issue.state]).toEqual([true, 'ai-paused']);

  issue.close();
  await app.pass();
  expect(existsSync(folder)).toBe(false);
  expect((await world.succeed('backups', 'list', '--json')).json).toMatchObject([{ files: ['out/results.csv'] }]);
});
