import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scenario } from '../support/scenario.ts';

const WORKS_THEN_HANGS = [
  { nth: 1, steps: [{ commit: 'a.txt' }, { write: 'draft.txt', content: 'half' }, { say: 'busy' }, { hang: true }] },
  { steps: [{ shell: 'git add . && git commit -qm Finish' }] },
];

/** An issue whose agent has committed one file, drafted another, and is still at work under `ccloop tick`. */
async function midRun() {
  const world = await scenario();
  const app = world.instance({ script: WORKS_THEN_HANGS });
  const issue = app.queue();
  const tick = world.start('tick');
  await expect.poll(() => app.log).toContain('busy');
  const backups = async () => (await world.ccloop('backups', 'list', '--json')).json;
  return { world, app, issue, tick, backups };
}

test('pause stops the agent and holds the issue until unpause resumes its work', async () => {
  const { world, app, issue, tick } = await midRun();
  expect(await world.ccloop('reopen', 'app', 1)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/live run/),
  });

  await world.succeed('pause', 'app', 1);
  await tick.exited;
  await app.pass();
  expect(issue.state).toBe('ai-paused');
  expect(app.agent.calls()).toHaveLength(1);

  await world.succeed('unpause', 'app', 1);
  await app.pass();
  expect(issue.state).toBe('ai-review');
  expect(app.repo.files('ai/issue-1')).toEqual(['README.md', 'a.txt', 'draft.txt']);
});

test('stop works with nobody driving the run, keeps a backup, and unpause gets that back', async () => {
  const { world, app, issue, tick, backups } = await midRun();
  await tick.kill('SIGKILL');

  await world.succeed('stop', 'app', 1);
  expect(issue.state).toBe('ai-stuck');
  expect(await backups()).toMatchObject([{ files: ['a.txt', 'draft.txt'] }]);

  await world.succeed('unpause', 'app', 1);
  await app.pass();
  expect(app.repo.file('ai/issue-1', 'draft.txt')).toBe('half');
  expect(issue.state).toBe('ai-review');
});

test('pausing an instance stops its run without holding the issue', async () => {
  const { world, app, issue, tick } = await midRun();

  await world.succeed('pause', 'app');
  await tick.exited;
  expect((await app.tick('--dry-run')).stdout).toContain('the instance is paused');

  await world.succeed('unpause', 'app');
  await app.pass();
  expect(issue.state).toBe('ai-review');
});

test.for([
  ['closed', (issue) => issue.close()],
  ['relabelled', (issue) => issue.moveTo('ai-stuck')],
])('an issue that is %s during its run has its agent stopped and its work backed up', async ([, change]) => {
  const { app, issue, tick, backups } = await midRun();

  change(issue);
  await tick.exited;

  expect(await backups()).toMatchObject([{ files: ['a.txt', 'draft.txt'] }]);
  expect(app.repo.branches).toEqual(['main']);
  expect(issue.ccloopEvents.map(({ type }) => type)).not.toContain('result');
});

test('a block that is added during a run leaves no ai-running behind, and unblock gets the work back', async () => {
  const { world, app, issue, tick } = await midRun();

  issue.label('ai-blocked');
  await tick.exited;
  expect(issue.labels).toEqual(['ai-blocked']);

  await world.succeed('unblock', 1);
  await app.pass();
  expect(app.repo.files('ai/issue-1')).toEqual(['README.md', 'a.txt', 'draft.txt']);
});

test('reopen starts from the base on a new branch, and the result names the earlier pull request', async () => {
  const world = await scenario();
  const app = world.instance({ script: [{ steps: [{ commit: 'file-{{call}}.txt' }] }] });
  const issue = app.queue();
  await app.pass();
  expect(await world.ccloop('unblock', 'app', 1)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/is review, not blocked/),
  });

  await world.succeed('reopen', 'app', '#1');
  await app.pass();

  expect(app.repo.pulls.map(({ branch }) => branch)).toEqual(['ai/issue-1', 'ai/issue-1-2']);
  expect(app.repo.files('ai/issue-1-2')).toEqual(['README.md', 'file-2.txt']);
  expect(app.agent.calls()[1].resumed).toBe(false);
  expect(issue.lastComment.body).toContain('Earlier pull request: #2');
});

test('add queues an issue of the kind that is asked for', async () => {
  const world = await scenario();
  const app = world.instance();

  await world.succeed('add', '--title', 'Why is it $(slow)?', '--body', 'Look.', '--type', 'investigate');

  expect(app.repo.issues).toMatchObject([{ title: 'Why is it $(slow)?', state: 'ai-todo' }]);
  expect(app.repo.issues[0].labels).toContain('ai-task:investigate');
});

test('pause holds an issue that is paused already, and unpause gives a dead letter its attempts back', async () => {
  const world = await scenario();
  const script = [{ steps: [{ commit: 'file-{{call}}.txt' }, { end: 'max-turns' }] }];
  const app = world.instance({ script, settings: { MAX_ATTEMPTS: 2 } });
  const issue = app.queue();
  await app.pass();
  await world.succeed('pause', 'app', 1);
  expect((await app.tick('--dry-run')).stdout).toMatch(/wait .*paused by the operator/);

  issue.moveTo('ai-stuck');
  await world.succeed('unpause', 'app', 1);
  await app.pass();
  expect(issue.lastComment.body).toContain('attempt 1 of 2');
});

test('a resumed run that a person labels ai-paused gets its work back at the next run', async () => {
  const world = await scenario();
  const app = world.instance({
    script: [
      { nth: 1, steps: [{ commit: 'first.txt' }, { end: 'max-turns' }] },
      { ...WORKS_THEN_HANGS[0], nth: 2 },
      WORKS_THEN_HANGS[1],
    ],
  });
  const issue = app.queue();
  await app.pass();
  const tick = world.start('tick');
  await expect.poll(() => app.log).toContain('busy');

  issue.moveTo('ai-paused');
  await tick.exited;
  expect(issue.lastComment.body).toContain('kept in backup');
  await app.pass();

  expect(app.repo.files('ai/issue-1')).toEqual(['README.md', 'a.txt', 'draft.txt', 'first.txt']);
});

test('a backup is restored, and an instance paused, when its clone is gone and its settings are bad', async () => {
  const world = await scenario();
  const app = world.instance({ script: [{ steps: [{ write: 'a.txt', content: 'kept' }, { end: 'crash' }] }] });
  app.queue();
  await app.pass();
  rmSync(app.workdir, { recursive: true });
  app.set({ MAX_TURNS: 'lots' });

  const [{ id }] = (await world.succeed('backups', 'list', '--json')).json;
  await world.succeed('backups', 'restore', 'app', id, '--to', join(world.home, 'out'));
  expect(readFileSync(join(world.home, 'out/a.txt'), 'utf8')).toBe('kept');
  expect((await world.succeed('pause', 'app')).stdout).toContain('app is paused');
});
