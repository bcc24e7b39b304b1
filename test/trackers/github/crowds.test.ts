import { expect, onTestFinished, test, vi } from 'vitest';
import { MINUTE } from '../../../src/text/time.ts';
import { deliver, look, move, rig } from './rig.ts';

function later(ms) {
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true, now: Date.now() + ms });
  onTestFinished(() => vi.useRealTimers());
}

async function crowded(options) {
  const parts = await rig(options);
  const issue = parts.queue();
  issue.comment('from a colleague', { by: 'dev' });
  for (let n = 0; n < 150; n++) issue.comment('+1', { by: `stranger-${n}` });
  const said = async () => (await look(parts.tracker, issue)).history.comments.map(({ text }) => text);
  const lookups = () => parts.github.requests.filter(({ path }) => path.includes('/collaborators')).length;
  return { ...parts, issue, said, lookups };
}

test('a crowd is judged by the list of writers, which also shows who has lost or gained access', async () => {
  const { repo, issue, said, lookups } = await crowded();
  expect([await said(), lookups()]).toEqual([['from a colleague'], 5]);
  later(11 * MINUTE);
  Object.assign(repo.permissions, { dev: 'read', 'stranger-7': 'write' });
  issue.comment('one more');
  expect([await said(), lookups()]).toEqual([['+1', 'one more'], 9]);
});

test('without that list a stranger is asked about again only after saying something new', async () => {
  const { github, repo, issue, said, lookups } = await crowded();
  github.fail('GET /collaborators', 403, { times: Infinity });
  expect(await said()).toEqual(['from a colleague']);
  later(11 * MINUTE);
  repo.permissions.dev = 'read';
  issue.comment('one more');
  const before = lookups();
  expect([await said(), lookups() - before]).toEqual([['one more'], 5]);
});

test('asking about a crowd stops at the reserve, which is then enough for a write', async () => {
  const { github, tracker, issue, said } = await crowded({ github: { rateLimit: 400 } });
  const { history, task } = await look(tracker, issue);
  for (let n = 0; n < 400; n++) issue.comment('+1', { by: `newcomer-${n}` });
  github.fail('GET /collaborators', 403, { times: Infinity });
  await expect(said()).rejects.toThrow('kept for publishing');
  const change = { op: 'op', cause: 'refused', round: history.round, from: 'todo', to: 'stuck', summary: 'No.' };
  expect([await tracker.record(task.id, change), issue.state]).toEqual(['recorded', 'ai-stuck']);
});

test('a new token reads no unchanged issue again', async () => {
  const { github, tracker, worker, queue } = await rig();
  const issue = queue();
  await move(tracker, issue, 'refused', 'stuck');
  const { history } = await look(tracker, issue);
  const from = github.requests.length;
  expect((await look(worker('worker-a', { token: github.tokenOf('dev') }), issue)).history).toEqual(history);
  expect(github.requests.slice(from).filter(({ path }) => path.includes('/issues/'))).toEqual([]);
});

test('polling can be left for later, and says that it is due', async () => {
  const { github, tracker, queue } = await rig();
  const issue = queue();
  await deliver(tracker, issue);
  const { task } = await look(tracker, issue);
  later(20 * MINUTE);
  const from = github.requests.length;
  const glance = () => tracker.withoutPolling(task.id, () => tracker.history(task));
  for (let again = 0; again < 3; again++) expect((await glance()).isDue).toBe(true);
  expect(github.tally(from).total).toBe(0);
  await tracker.history(task);
  expect(github.tally(from).total).toBeGreaterThan(0);
  expect((await glance()).isDue).toBe(false);
});
