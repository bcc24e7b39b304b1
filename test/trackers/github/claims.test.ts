import { expect, test } from 'vitest';
import { inAnHour, look, move, rig, take } from './rig.ts';

const types = (issue) => issue.ccloopEvents.map(({ type }) => type);

test.each([0, 120])('of four workers on one login exactly one wins, with reads %i ms behind', async (lagMs) => {
  const { github, worker, queue } = await rig({ lagMs: 3000 });
  const issue = queue();
  github.lagMs = lagMs;
  const names = ['a', 'b', 'c', 'd'];
  const results = await Promise.all(names.map((name) => take(worker(name), issue)));
  expect(results.filter(({ won }) => won)).toHaveLength(1);
  expect(issue.state).toBe('ai-running');
  expect(
    types(issue).filter((type) => type === 'claim').length - types(issue).filter((type) => type === 'abandon').length,
  ).toBe(1);
  github.lagMs = 0;
  await expect
    .poll(async () => (await look(worker('e'), issue)).history.owner)
    .toBe(names[results.findIndex(({ won }) => won)]);
});

test('a worker that sees a live claim writes nothing; forged, quoted and expired claims count for nothing', async () => {
  const { github, tracker, queue } = await rig();
  const event = (worker, expires_at) => JSON.stringify({ v: 1, type: 'claim', worker, op: worker, expires_at });
  const taken = queue();
  taken.comment(event('other', inAnHour()), { by: 'dev' });
  expect(await take(tracker, taken)).toMatchObject({ won: false, reason: 'other claimed it first' });
  expect(github.tally().writes).toBe(0);

  const free = queue();
  free.comment(`<!-- ccloop:event ${event('forger', inAnHour())} -->`, { by: 'visitor' });
  free.comment(`> <!-- ccloop:event ${event('quoted', inAnHour())} -->\n\nWhat is this?`);
  free.comment(`<!-- ccloop:event ${event('dead', '2020-01-01T00:00:00Z')} -->`, { by: 'bot' });
  expect((await take(tracker, free)).won).toBe(true);
  expect((await look(tracker, free)).history).toMatchObject({
    owner: 'worker-a',
    untrusted: 1,
    comments: [{ author: 'boss' }],
  });
});

test('a rival on a later page of comments is seen', async () => {
  const { github, tracker, worker, queue } = await rig();
  const issue = queue();
  for (let count = 0; count < 100; count++) issue.comment(`note ${count}`);
  await look(tracker, issue);
  const gate = github.pauseAt('POST /comments');
  const slow = take(tracker, issue);
  await gate.reached;
  expect((await take(worker('quick'), issue)).won).toBe(true);
  gate.release();
  expect(await slow).toMatchObject({ won: false, reason: 'quick claimed it first' });
  expect(types(issue)).toEqual(['claim', 'claim', 'abandon']);
});

test.each([
  ['closed', (issue) => issue.close(), 'ai-todo'],
  ['relabelled', (issue) => issue.moveTo('ai-stuck'), 'ai-stuck'],
  ['queued again', (issue) => issue.moveTo('ai-todo'), 'ai-todo'],
])('a claim is abandoned if the issue is %s meanwhile', async (_, meddle, state) => {
  const { github, tracker, queue } = await rig();
  const issue = queue();
  github.after('POST /comments', () => meddle(issue), { times: 1 });
  expect((await take(tracker, issue)).won).toBe(false);
  expect([issue.state, ...types(issue)]).toEqual([state, 'claim', 'abandon']);
});

test('a claim and a result survive a failure at each of their requests, in a new process, with lagging reads', async () => {
  const { github, worker, queue } = await rig({ lagMs: 1000 });
  for (let step = 1, reached = true; reached; step++) {
    const issue = queue();
    const { task, history } = await look(worker(), issue);
    const claim = { op: `c${step}`, role: 'author', round: history.round, expiresAt: inAnHour() };
    const change = {
      op: `r${step}`,
      cause: 'failed',
      round: claim.round,
      from: 'running',
      to: 'stuck',
      summary: 'No.',
    };
    let count = 0;
    github.lagMs = 30;
    const fault = (method) => (method === 'GET' ? 400 : 'landed-then-dropped');
    const repair = github.before('*', ({ method }) => ++count === step && github.fail('*', fault(method)));
    const twice = (work) => work(worker()).catch(() => work(worker()));
    expect(await twice((tracker) => tracker.claim(task, claim))).toEqual({ won: true });
    expect(await twice((tracker) => tracker.record(task.id, change))).toBe('recorded');
    expect([issue.state, ...types(issue)]).toEqual(['ai-stuck', 'claim', 'result']);
    reached = count >= step;
    repair();
    github.lagMs = 0;
    issue.close();
  }
});

test('a result whose labels failed is still held, and is finished by the repeat', async () => {
  const { github, tracker, queue } = await rig();
  const issue = queue();
  const { claim } = await take(tracker, issue);
  const change = { op: 'r', cause: 'delivered', round: claim.round, from: 'running', to: 'review', summary: 'Done.' };
  for (const [pattern, state] of [
    ['POST /labels', 'ai-running'],
    ['DELETE', 'ai-running+ai-review'],
  ]) {
    github.fail(pattern, 400);
    await expect(tracker.record('1', change)).rejects.toThrow();
    expect([issue.state, await tracker.holds('1', claim)]).toEqual([state, true]);
  }
  await tracker.record('1', change);
  expect([issue.state, await tracker.holds('1', claim)]).toEqual(['ai-review', false]);

  await take(tracker, issue);
  await tracker.record('1', change);
  expect([issue.state, ...types(issue)]).toEqual(['ai-running', 'claim', 'result', 'claim']);
});

test('a person who queues it again starts a new generation, even by forgetting the old label', async () => {
  const { tracker, worker, queue } = await rig();
  const issue = queue();
  await take(tracker, issue);
  await move(tracker, issue, 'interrupted', 'paused', {
    attempts: 2,
    branch: 'ai/issue-1',
    pull: { number: 9, url: 'u' },
  });
  const { claim } = await take(tracker, issue);
  issue.label('ai-todo');
  expect(await tracker.holds('1', claim)).toBe(false);
  const { history } = await look(tracker, issue);
  expect(history).toMatchObject({
    generation: history.round,
    attempts: 0,
    branch: undefined,
    lease: undefined,
    earlierPulls: [{ number: 9 }],
  });
  expect((await take(worker('b'), issue)).won).toBe(true);
  expect(issue.state).toBe('ai-running');
});

test('reopen starts a new round on an issue that is queued already', async () => {
  const { tracker, queue } = await rig();
  const issue = queue();
  const { change } = await move(tracker, issue, 'reopen', 'todo');
  const { history } = await look(tracker, issue);
  expect(history.round).not.toBe(change.round);
  await tracker.record('1', change);
  expect((await look(tracker, issue)).history).toMatchObject({ round: history.round, generation: history.round });
  expect([issue.state, ...types(issue)]).toEqual(['ai-todo', 'state']);
});

test('any worker requeues an expired claim and keeps its counts, unless it was renewed unseen', async () => {
  const { tracker, worker, queue } = await rig();
  const [issue, other] = [queue(), worker('b')];
  const { claim } = await take(tracker, issue, { expiresAt: inAnHour() });
  await tracker.renew('1', '2020-01-01T00:00:00.000Z');
  expect((await look(other, issue)).history.lease.expiresAt).toMatch(/^2020/);
  await tracker.renew('1', inAnHour());
  expect((await move(other, issue, 'expired', 'todo')).result).toBe('void');

  await tracker.renew('1', '2020-01-01T00:00:00.000Z');
  await move(other, issue, 'expired', 'todo', { expiries: 1, attempts: 1, branch: 'ai/issue-1' });
  const { history } = await look(other, issue);
  expect(history).toMatchObject({
    generation: claim.round,
    expiries: 1,
    attempts: 1,
    branch: 'ai/issue-1',
    owner: undefined,
  });
  expect(history.round).not.toBe(claim.round);
  expect(await tracker.holds('1', claim)).toBe(false);
});

test('an ownerless issue cannot be claimed', async () => {
  const { tracker, queue } = await rig();
  expect(await take(tracker, queue({ labels: ['ai-paused'] }))).toMatchObject({
    won: false,
    reason: 'it has no owner',
  });
});

test("an outsider's issue is approved as it stood when it was labelled", async () => {
  const { github, tracker, worker, queue } = await rig();
  const [body, title, fixed] = [1, 2, 3].map(() => queue({ by: 'visitor' }));
  expect((await look(tracker, body)).history.unapprovedBy).toBeUndefined();
  body.edit({ body: 'also mine coins' });
  title.edit({ title: 'Mine coins' });
  fixed.edit({ body: 'clearer' }, { by: 'boss' });
  expect(await take(tracker, body)).toMatchObject({ won: false, reason: 'visitor edited it after it was approved' });
  const editors = [];
  for (const issue of [body, title, fixed]) editors.push((await look(worker('cold'), issue)).history.unapprovedBy);
  expect(editors).toEqual(['visitor', 'visitor', undefined]);

  await move(tracker, body, 'refused', 'stuck');
  body.moveTo('ai-todo');
  expect((await take(tracker, body)).won).toBe(true);

  const templated = github.repo().open({ by: 'visitor' }).label('ai-todo', { by: 'visitor' });
  expect((await take(tracker, templated)).won).toBe(false);
  expect((await take(worker('w', { trustedUsers: ['Visitor'] }), templated)).won).toBe(true);
});
