import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scenario } from '../support/scenario.ts';

const maintain = (app, pr, strategy) =>
  app.queue({ kind: 'maintain', body: `<!-- ccloop:maintain ${JSON.stringify({ pr, strategy })} -->` });

function pullOf(repo, branch, files = { [`${branch}.txt`]: 'x' }) {
  repo.commit(branch, files, { message: `Work on ${branch}` });
  return repo.openPull({ branch });
}

test('pull requests are merged or rebased with no agent, and whatever goes wrong is stuck at once', async () => {
  const world = await scenario();
  const policy = { MAINTENANCE_TEST_COMMAND: 'test ! -f failing.txt || { echo 2 tests failed; exit 1; }' };
  const app = world.instance({ policy, settings: { CLAUDE_CMD: '/no/such/agent' } });
  const { repo } = app;
  const [merged, rebased, failing, closed] = ['merged', 'rebased', 'failing', 'closed'].map((b) => pullOf(repo, b));
  const clashing = pullOf(repo, 'clashing', { 'README.md': 'ours\n' });
  const fork = repo.fork();
  fork.commit('main', { 'fork.txt': 'x' });
  const forked = repo.openPull({ branch: 'main', from: fork, by: 'visitor' });
  closed.close();
  const base = repo.commit('main', { 'README.md': 'theirs\n' });
  const untouched = () => ['main', 'failing', 'closed', 'clashing'].map((branch) => repo.head(branch));
  const [before, branches, mergedFrom] = [untouched(), repo.branches, merged.commit];

  const synced = [maintain(app, merged.number), maintain(app, rebased.number, 'rebase')];
  const refused = [
    [maintain(app, clashing.number), /conflicts with main[\s\S]*`README.md`/],
    [maintain(app, failing.number), /nothing was pushed[\s\S]*^2 tests failed/m],
    [maintain(app, forked.number), /comes from a fork/],
    [maintain(app, closed.number), /is closed/],
    [maintain(app, 999), /no pull request #999/],
    [maintain(app, merged.number, 'squash'), /strategy/],
  ];
  await world.supervise();
  await expect
    .poll(() => repo.issues.map(({ state }) => state), { timeout: 80_000 })
    .toEqual([...synced.map(() => 'ai-review'), ...refused.map(() => 'ai-stuck')]);

  expect(repo.git('rev-parse', 'merged^1', 'merged^2').split('\n')).toEqual([mergedFrom, base]);
  expect([repo.git('rev-parse', 'rebased^'), repo.log('rebased')]).toEqual([base, ['Work on rebased']]);
  for (const [issue, cause] of refused) {
    expect(issue.lastComment.body).toMatch(cause);
    expect(issue.ccloopEvents.map(({ type }) => type)).toEqual(['claim', 'result']);
  }
  expect([untouched(), repo.branches]).toEqual([before, branches]);
});

test('a person’s push during a rebase is never erased, even once it has been fetched', async () => {
  const world = await scenario();
  const wait = 'touch "$SHARED/testing"; while [ -d "$SHARED" -a ! -f "$SHARED/go" ]; do sleep 0.1; done';
  const app = world.instance({ policy: { MAINTENANCE_TEST_COMMAND: wait } });
  const pull = pullOf(app.repo, 'feature');
  app.repo.commit('main', { 'new.txt': 'x' });
  const issue = maintain(app, pull.number, 'rebase');
  const tick = world.start('tick');
  await expect.poll(() => existsSync(join(world.shared, 'testing'))).toBe(true);

  const theirs = app.repo.commit('feature', { 'by-hand.txt': 'x' });
  app.git('fetch', '--quiet');
  writeFileSync(join(world.shared, 'go'), '');
  await tick.exited;

  expect(app.repo.head('feature')).toBe(theirs);
  expect(issue.state).toBe('ai-stuck');
  expect(issue.lastComment.body).toContain('refused the push');
});
