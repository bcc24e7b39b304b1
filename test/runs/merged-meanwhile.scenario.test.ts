import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMIT, inReview } from '../support/in-review.ts';

/** A follow-up whose agent waits for `go`. A pull request with another body does not close its issue. */
async function midFollowUp(pullBody = undefined, settings = {}) {
  const { world, app, issue, pull } = await inReview(
    [{ nth: 1, ...COMMIT }, { steps: [{ waitFor: 'go' }, ...COMMIT.steps] }],
    settings,
  );
  if (pullBody) pull.edit({ body: pullBody });
  issue.comment('One more thing');
  const tick = world.start('tick');
  await expect.poll(() => app.agent.calls()).toHaveLength(2);
  return { world, app, issue, pull, tick };
}

test('a merge that closes the issue during a follow-up gives the new commits a pull request of their own', async () => {
  const { world, app, issue, pull, tick } = await midFollowUp();

  pull.merge();
  await expect.poll(() => app.runs[1].closedByMerge).toBe(true);
  app.agent.release('go');
  await tick.exited;

  expect(app.repo.files('ai/issue-1-2')).toContain('file-2.txt');
  expect([issue.isOpen, app.repo.pulls.length]).toEqual([false, 2]);
  expect(issue.lastComment.body).toContain(app.repo.pulls[1].url);
  issue.reopen();
  await world.succeed('reopen', 1);
});

test.for([0, 1])(
  'after a squash with %i of others’ commits, the new pull request has only the new ones',
  async (more) => {
    const paint = (content) => ({ commit: 'a.txt', content, message: content });
    const { world, app, issue, pull } = await inReview([
      { nth: 1, steps: [paint('Red')] },
      { steps: [{ waitFor: 'go' }, paint('Blue')] },
    ]);
    issue.comment('Make it blue');
    const tick = world.start('tick');
    await expect.poll(() => app.agent.calls()).toHaveLength(2);

    if (more) app.repo.commit('ai/issue-1', { 'typo.txt': 'x' });
    pull.merge({ squash: true, deleteBranch: true });
    app.agent.release('go');
    await tick.exited;

    expect(app.repo.log('ai/issue-1-2')).toEqual(['Blue']);
    expect(app.repo.pulls[1].body).toContain('moved onto the base');
    app.repo.pulls[1].merge();
    expect(app.repo.file('main', 'a.txt')).toBe('Blue');
  },
);

test('commits that a squash moves onto the base are tested again, as they are pushed', async () => {
  const { world, app, pull, tick } = await midFollowUp(undefined, {
    TEST_COMMAND: 'git rev-parse HEAD >> "$SHARED/tested"',
  });

  pull.merge({ squash: true });
  app.agent.release('go');
  await tick.exited;

  const tested = readFileSync(join(world.shared, 'tested'), 'utf8').trim().split('\n');
  expect([new Set(tested).size, tested.at(-1)]).toEqual([3, app.repo.head('ai/issue-1-2')]);
  expect(app.repo.pulls[1].branch).toBe('ai/issue-1-2');
});

test('moved commits that fail on the new base open no pull request, and are resumed there', async () => {
  const settings = { TEST_COMMAND: 'test ! -e strict.txt -o ! -e file-2.txt -o -e file-3.txt' };
  const { app, issue, pull, tick } = await midFollowUp('No keyword', settings);

  pull.merge({ squash: true });
  app.repo.commit('main', { 'strict.txt': 'x' });
  app.agent.release('go');
  await tick.exited;
  expect([issue.state, app.repo.pulls.length]).toEqual(['ai-paused', 1]);

  await app.pass();
  expect([issue.state, app.repo.pulls[1].branch]).toEqual(['ai-review', 'ai/issue-1-2']);
  expect(app.repo.log('ai/issue-1-2')).toHaveLength(2);
});

test('an answer is posted although the merge closed the issue meanwhile', async () => {
  const { app, issue, pull } = await inReview([
    { nth: 1, ...COMMIT },
    { steps: [{ waitFor: 'go' }, { final: 'It locks.' }] },
  ]);
  issue.comment('Why is this safe?');
  const tick = app.pass();
  await expect.poll(() => app.agent.calls()).toHaveLength(2);

  pull.merge();
  app.agent.release('go');
  await tick;

  expect([issue.isOpen, issue.lastComment.body]).toEqual([false, expect.stringContaining('It locks.')]);
});

test('a paused follow-up that has nothing left to do after the merge is back in review', async () => {
  const { app, issue, pull } = await inReview([
    { nth: 1, ...COMMIT },
    { nth: 2, steps: [...COMMIT.steps, { end: 'max-turns' }] },
  ]);
  pull.edit({ body: 'Part of the work' });
  issue.comment('One more thing');
  await app.pass();

  pull.merge();

  await expect.poll(() => app.pass().then(() => issue.state)).toBe('ai-review');
  expect(app.repo.pulls).toHaveLength(1);
});

test('commits whose push was refused before the merge get a pull request of their own', async () => {
  const { world, app, issue, pull } = await inReview();
  pull.edit({ body: 'Part of the work' });
  issue.comment('One more thing');
  app.repo.hook('pre-receive', 'exit 1');
  await app.pass();
  app.repo.hook('pre-receive', 'exit 0');
  pull.merge();

  await world.succeed('unpause', 1);
  await app.pass();

  expect([issue.state, app.repo.pulls.length, app.agent.calls().length]).toEqual(['ai-review', 2, 2]);
  expect(app.repo.files('ai/issue-1-2')).toContain('file-2.txt');
});

test('a pull request that is closed during the push is not replaced', async () => {
  const { world, app, issue, pull } = await inReview();
  issue.comment('One more thing');
  world.github.after(/GET .*pulls\/2$/, () => app.runs[1]?.phase === 'publishing' && pull.close());

  await app.pass();

  expect([issue.state, app.repo.pulls.length]).toEqual(['ai-stuck', 1]);
  expect(issue.lastComment.body).toContain('PR #2 was closed meanwhile.');
});

test('new commits after a merge survive a refused push, and unpause delivers them', async () => {
  const { world, app, issue, pull, tick } = await midFollowUp('Part of the work');
  pull.merge();
  app.repo.hook('pre-receive', 'exit 1');
  app.agent.release('go');
  await tick.exited;

  app.repo.hook('pre-receive', 'exit 0');
  await world.succeed('unpause', 1);
  await app.pass();

  expect([issue.state, app.repo.pulls.length, app.agent.calls().length]).toEqual(['ai-review', 2, 2]);
  expect(app.repo.files('ai/issue-1-2')).toContain('file-2.txt');
});

test.for([
  ['merged', (pull) => pull.merge(), 'ai-review', ['ai/issue-1', 'ai/issue-1-2']],
  ['closed', (pull) => pull.close(), 'ai-stuck', ['ai/issue-1']],
])('a pull request that is %s during a follow-up gets no further commit', async ([, change, state, branches]) => {
  const { app, issue, pull, tick } = await midFollowUp('Part of the work');

  change(pull);
  app.agent.release('go');
  await tick.exited;

  expect(issue.state).toBe(state);
  expect(app.repo.pulls.map(({ branch }) => branch)).toEqual(branches);
  expect(app.repo.files('ai/issue-1')).not.toContain('file-2.txt');
});
