import { existsSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { deliveryOf, inAnHour, look, rig, take } from './rig.ts';

const states = async (tracker) => (await tracker.list()).map(({ ref, state }) => `${ref} ${state}`);

test('one issue to its pull request takes 25 requests at most, and an idle tick is one 304', async () => {
  const { github, repo, tracker, worker, queue, dir } = await rig({ lagMs: 60_000 });
  const issue = queue();
  const delivery = deliveryOf(repo, 'ai/issue-1');
  const { task, history } = await look(tracker, issue);
  await tracker.blockers(task);
  const claim = { op: 'c', role: 'author', round: history.round, expiresAt: inAnHour() };
  await tracker.claim(task, claim);
  await tracker.context(task, dir);
  await look(tracker, issue);
  await look(tracker, issue);
  await tracker.holds('1', claim);
  const pull = await tracker.deliver('1', delivery);
  await tracker.record('1', {
    op: 'r',
    cause: 'delivered',
    round: claim.round,
    from: 'running',
    to: 'review',
    summary: 'Done.',
    pull,
  });
  await tracker.list();
  expect((await look(tracker, issue)).history.pull).toMatchObject({
    number: 2,
    state: 'open',
    commit: delivery.commit,
  });
  expect(issue.state).toBe('ai-review');
  expect(github.tally().total).toBeLessThanOrEqual(25);
  expect(github.tally().contentCreated).toBe(3);

  const from = github.requests.length;
  await look(worker(), issue);
  expect(github.tally(from)).toMatchObject({ total: 1, notModified: 1, charged: 0 });
});

test('labels are read as people set them', async () => {
  const { repo, tracker, queue } = await rig();
  queue({ body: 'a\r\nb', labels: ['ai-stuck', 'AI-Todo', 'ai-task: Test', 'ai-priority:high', 'ai-level:l3', 'bug'] });
  queue({ labels: ['bug'] });
  repo.commit('topic', { a: '1' });
  repo.openPull({ branch: 'topic' }).label('ai-todo');
  expect(await tracker.list()).toMatchObject([
    { id: '1', state: 'todo', kinds: ['test'], priority: 'high', level: 'L3', body: 'a\nb' },
  ]);
  expect(await tracker.read('2')).toBe('unlisted');
});

test('changes within one second, closings and deletions show', async () => {
  const { tracker, queue } = await rig();
  const [first, second, third] = [queue(), queue(), queue()];
  await tracker.list();
  first.moveTo('ai-stuck');
  second.close();
  third.delete();
  expect(await states(tracker)).toEqual(['#1 stuck']);
  expect([await tracker.read('2'), await tracker.read('3')]).toEqual(['closed', 'closed']);
});

test('a large repository is read whole once, then only as far as it changed, and whole again after an hour', async () => {
  const { github, tracker, queue } = await rig({ github: { maxPageSize: 3, clockOffsetMs: -100_000 } });
  const issues = Array.from({ length: 20 }, () => {
    github.clockOffsetMs += 2000;
    return queue();
  });
  expect(await tracker.list()).toHaveLength(20);
  github.clockOffsetMs = 0;
  for (const issue of issues.slice(0, 4)) issue.close();
  const from = github.requests.length;
  expect(await tracker.list()).toHaveLength(16);
  expect(github.tally(from).total).toBe(2);

  issues[8].delete();
  vi.setSystemTime(Date.now() + 3_700_000);
  onTestFinished(() => vi.useRealTimers());
  expect(await tracker.list()).toHaveLength(15);
});

test('a lagging list never shows a state from before our own write', async () => {
  const { github, tracker, worker, queue } = await rig();
  const issue = queue();
  const { claim } = await take(tracker, issue);
  github.lagMs = 60_000;
  await tracker.record('1', {
    op: 'r',
    cause: 'failed',
    round: claim.round,
    from: 'running',
    to: 'stuck',
    summary: 'No.',
  });
  github.clockOffsetMs = 3000;
  issue.comment('Why?');
  const { task, history } = await look(worker(), issue);
  expect([task.state, history.latest.cause]).toEqual(['stuck', 'failed']);
});

test('a token that lost the repository does not read its issues as closed', async () => {
  const { repo, tracker, queue } = await rig();
  queue();
  repo.private = true;
  repo.permissions.bot = 'none';
  await expect(tracker.read('1')).rejects.toThrow(/token cannot see it/);
});

test('a damaged cache is dropped, and a dry run writes none', async () => {
  const { dir, tracker, worker, queue } = await rig();
  const issue = queue();
  await look(tracker, issue);
  for (const name of ['issues', 'issue-1', 'trust']) writeFileSync(`${dir}/worker-a/github/${name}.json`, '{"v":1,');
  expect((await look(worker(), issue)).task.state).toBe('todo');
  await look(worker('dry', { readOnly: true }), issue);
  expect(existsSync(`${dir}/dry`)).toBe(false);
});
