import { expect, test } from 'vitest';
import { look, move, rig } from './rig.ts';

const depends = (...items) => `<!-- ccloop:depends ${JSON.stringify(items)} -->`;
const onIssue = (number, state = 'closed', repo = undefined) => ({ type: 'issue', number, state, repo });
const blockers = async (tracker, issue) => tracker.blockers((await look(tracker, issue)).task);

test('each kind of dependency blocks until it is met, and costs nothing while it stands still', async () => {
  const { github, repo, tracker, queue } = await rig();
  const [closing, reviewed, done, linked] = [1, 2, 3, 4].map(() => repo.open());
  repo.commit('topic', { a: '1' });
  const pull = repo.openPull({ branch: 'topic' });
  const issue = queue({
    body: depends(onIssue(1), onIssue(2, 'review'), onIssue(3, 'done'), { type: 'pr', number: 5, state: 'merged' }),
  });
  issue.blockBy(linked);
  expect(await blockers(tracker, issue)).toEqual([
    'Issue #1 is still open.',
    'Issue #2 has not reached ai-review.',
    'Issue #3 is not done yet.',
    'Pull request #5 is not merged yet.',
    'Issue #4 is still open.',
  ]);
  const from = github.requests.length;
  await blockers(tracker, issue);
  expect(github.tally(from)).toMatchObject({ total: 1, notModified: 1 });

  closing.close();
  reviewed.label('ai-review');
  done.label('Done');
  pull.merge();
  linked.close();
  expect(await blockers(tracker, issue)).toEqual([]);
});

test('a dependency in another repository is polled', async () => {
  const { github, tracker, queue } = await rig();
  const [written, linked] = [github.repo('acme/lib').open(), github.repo('acme/lib').open()];
  const issue = queue({ body: depends(onIssue(1, 'closed', 'acme/lib')) }).blockBy(linked);
  expect(await blockers(tracker, issue)).toEqual([
    'Issue acme/lib#1 is still open.',
    'Issue acme/lib#2 is still open.',
  ]);
  written.close();
  linked.close();
  await expect.poll(() => blockers(tracker, issue)).toEqual([]);
});

test('a cycle, a missing target and a malformed block each have their explanation', async () => {
  const { tracker, queue } = await rig();
  const first = queue({ body: depends(onIssue(2)) });
  queue().blockBy(first);
  expect(await blockers(tracker, first)).toEqual(['These wait for each other in a cycle: #1 → #2 → #1.']);
  expect(await blockers(tracker, queue({ body: depends(onIssue(99)) }))).toEqual([
    expect.stringMatching(/#99 does not exist/),
  ]);
  expect(await blockers(tracker, queue({ body: '<!-- ccloop:depends [{ -->' }))).toEqual([
    expect.stringMatching(/not valid JSON/),
  ]);
});

test('a misnamed block blocks, as does a maintain block until it has its label', async () => {
  const { tracker, queue } = await rig();
  const misnamed = queue({ body: '<!-- ccloop:wait 95 -->' });
  expect(await blockers(tracker, misnamed)).toEqual([expect.stringContaining('`ccloop:wait` is not a block')]);
  const issue = queue({ body: '<!-- ccloop:maintain {"pr":95} -->' });
  expect(await blockers(tracker, issue)).toEqual([expect.stringContaining('not the label `ai-task:maintain`')]);
  issue.label('ai-task:maintain');
  expect(await blockers(tracker, issue)).toEqual([]);
});

test('a waiver lasts until the block is edited', async () => {
  const { repo, tracker, queue } = await rig();
  const issue = queue({ body: depends(onIssue(2)) }).blockBy(repo.open());
  const { change } = await move(tracker, issue, 'blocked', 'blocked');
  expect((await look(tracker, issue)).history.blockedByCcloop).toBe(true);
  await move(tracker, issue, 'waive', 'todo');
  expect((await look(tracker, issue)).history.generation).toBe(change.round);
  issue.edit({ body: `More words.\n\n${issue.body}` });
  expect(await blockers(tracker, issue)).toEqual([]);
  issue.edit({ body: depends(onIssue(2, 'done')) });
  expect(await blockers(tracker, issue)).toContain('Issue #2 is not done yet.');
});

test('an ai-blocked that a person set is not for ccloop to lift', async () => {
  const { tracker, queue } = await rig();
  const issue = queue();
  await move(tracker, issue, 'blocked', 'blocked');
  await move(tracker, issue, 'unblocked', 'todo');
  issue.moveTo('ai-blocked');
  expect((await look(tracker, issue)).history.blockedByCcloop).toBe(false);
});
