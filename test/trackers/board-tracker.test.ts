import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { saveAgent } from '../../src/board/agents.ts';
import { auditBoard } from '../../src/board/audit.ts';
import { requireTask } from '../../src/board/tasks.ts';
import { HOUR, isoTime } from '../../src/text/time.ts';
import { BoardTracker } from '../../src/trackers/board/board-tracker.ts';
import { act, create, fileOf, review, submitted } from '../board/boards.ts';
import { scratch } from '../support/scratch.ts';

const worker = { name: 'Worker', model: 'claude', level: 'L3' };
const reviewer = { name: 'checker', model: 'codex', level: 'L4' };

async function open({ task = {}, ...options } = {}) {
  const root = scratch();
  await create(root, 'T1', task);
  const tracker = new BoardTracker({ root, worker, filter: (text) => text.replaceAll('SECRET', '…'), ...options });
  const read = () => tracker.read('T1');
  const history = async () => tracker.history(await read());
  const claim = async (role = 'author', hours = 2) => {
    const made = {
      op: randomUUID(),
      role,
      round: (await history()).round,
      expiresAt: isoTime(Date.now() + hours * HOUR),
    };
    expect(await tracker.claim(await read(), made)).toEqual({ won: true });
    return made;
  };
  const changeOf = async (cause, to, more = {}) => {
    const from = (await read()).state;
    return { op: randomUUID(), cause, to, from, round: (await history()).round, summary: cause, ...more };
  };
  /** Records the change twice, as after a crash, and gives the state that it led to. */
  const record = async (cause, to, more?) => {
    const change = await changeOf(cause, to, more);
    expect(await tracker.record('T1', change)).toBe('recorded');
    const { head } = requireTask(root, 'T1');
    expect([await tracker.record('T1', change), requireTask(root, 'T1').head]).toEqual(['recorded', head]);
    const after = await read();
    return after.state ?? after;
  };
  return { root, tracker, read, history, claim, changeOf, record };
}

test('a delivery is reviewed, fixed from the findings, and passed', async () => {
  const { root, tracker, read, history, claim, record } = await open({ reviewer });
  const first = await claim();
  expect(await tracker.claim(await read(), first)).toEqual({ won: true });
  expect(await tracker.claim(await read(), { ...first, op: 'rival' })).toMatchObject({ won: false });
  await tracker.deliver('T1', { patch: async () => 'diff' });
  const work = { branch: 'ai/issue-T1', commit: 'abc', attempts: 1 };
  expect(await record('delivered', 'verifying', { ...work, report: 'a SECRET' })).toBe('verifying');
  expect(await tracker.holds('T1', first)).toBe(false);
  expect(
    ['changes.patch', 'report.md'].map((name) => readFileSync(fileOf(root, 'T1', `output/${name}`), 'utf8')),
  ).toEqual(['diff', 'a …\n']);

  const second = await claim('reviewer');
  expect(await tracker.holds('T1', second)).toBe(true);
  expect(await record('rejected', 'paused', { text: 'Result: broken' })).toBe('paused');
  expect(await history()).toMatchObject({ ...work, owner: 'Worker', lease: undefined, rejections: 1 });
  expect((await history()).comments).toMatchObject([{ source: 'findings', author: 'checker', text: 'Result: broken' }]);

  await claim();
  await record('delivered', 'verifying');
  await claim('reviewer');
  expect(await record('passed', 'review')).toBe('closed');
  expect(await tracker.list()).toEqual([]);
  expect(auditBoard(root, Date.now())).toMatchObject({ faults: [], counts: { done: 1 } });
});

test.for([
  ['interrupted', 'paused'],
  ['paused', 'paused'],
  ['postponed', 'todo'],
  ['failed', 'stuck'],
  ['stopped', 'stuck'],
  ['delivered', 'review'],
])('a run that is %s ends its claim, in %s', async ([cause, to]) => {
  const { history, claim, record } = await open();
  await claim();
  expect(await record(cause, to, { backup: 'b1' })).toBe(to);
  expect(await history()).toMatchObject({ lease: undefined, generation: '1', backup: 'b1', latest: { cause, to } });
});

test('a review with no verdict goes to a person, whose second rejection is a dead letter', async () => {
  const { tracker, history, claim, record } = await open({ reviewer });
  await claim();
  await record('delivered', 'verifying', { branch: 'b' });
  const held = await claim('reviewer');
  expect([await record('unverified', 'verifying'), await tracker.holds('T1', held)]).toEqual(['verifying', false]);
  expect([await record('waved-through', 'review'), await record('reject', 'paused')]).toEqual(['review', 'paused']);
  await claim();
  await record('delivered', 'review');
  expect(await record('reject', 'paused')).toBe('stuck');

  expect([
    await record('unpause', 'paused'),
    await record('pause', 'paused'),
    await record('unpause', 'paused'),
  ]).toEqual(['paused', 'paused', 'paused']);
  expect(await history()).toMatchObject({ generation: '1', branch: 'b', owner: 'Worker', rejections: 0 });
  expect([await record('refused', 'stuck'), await record('reopen', 'todo')]).toEqual(['stuck', 'todo']);
  expect(await history()).toMatchObject({ branch: undefined, owner: undefined, comments: [] });
});

test('replies are feedback, which a run answers; follow-ups are created once', async () => {
  const { tracker, history, claim, record } = await open();
  await claim();
  await record('delivered', 'review', {
    op: 'report',
    report: 'R',
    followUps: [{ title: 'More', kind: 'code', body: '' }],
  });
  await tracker.reply('T1', 'Why?', 'op1');
  await tracker.reply('T1', 'Why?', 'op1');
  const ids = (await history()).comments.map(({ id }) => id);
  await claim();
  expect(await record('answered', 'review', { answered: ids })).toBe('review');
  await record('follow-ups', 'review', { created: { proposal: 'report', numbers: [1] } });
  expect(ids).toHaveLength(1);
  expect(await history()).toMatchObject({
    answered: ids,
    latest: { cause: 'answered' },
    proposal: { created: [1], replies: ids },
  });
  expect(await record('accept', 'review')).toBe('closed');
});

test('the operator activates, declines and approves governed work', async () => {
  const { claim, record } = await open({ reviewer, task: { governance: true } });
  expect(await record('accept', 'review')).toBe('todo');
  await claim();
  await record('delivered', 'verifying');
  expect([await record('passed', 'review'), await record('reject', 'paused')]).toEqual(['review', 'paused']);
  await claim();
  await record('delivered', 'review');
  expect(await record('accept', 'review')).toBe('closed');
});

test('no review starts whose verdict the board would refuse', async () => {
  const { root, tracker, read, claim, record } = await open({ reviewer, task: { complexity: 'L2' } });
  const made = await claim();
  await record('delivered', 'verifying');
  await saveAgent(root, 'checker', (agent) => ({ ...agent, max_review_level: 'L1' }));
  const result = await tracker.claim(await read(), { ...made, op: 'r', role: 'reviewer' });
  expect(result).toEqual({ won: false, reason: expect.stringContaining('reviews up to L1') });
});

test('listing sweeps expired leases, and keeps returned work alive with one event', async () => {
  const { root, tracker, history, claim, changeOf, record } = await open();
  await claim('author', -1);
  const late = await changeOf('delivered', 'review');
  expect(await tracker.list()).toMatchObject([{ state: 'todo' }]);
  expect([await tracker.record('T1', late), (await history()).expiries]).toEqual(['void', 1]);

  await claim('author', -1);
  await tracker.renew('T1', isoTime(Date.now() + HOUR));
  expect(await tracker.list()).toMatchObject([{ state: 'running' }]);
  await record('delivered', 'review');
  await review(root, 'T1', 'trae', 'fail', { now: Date.now() - 9 * HOUR });
  for (const _ of [1, 2]) expect(await tracker.list()).toMatchObject([{ state: 'paused' }]);
  expect(requireTask(root, 'T1').trail.slice(-2)).toMatchObject([{ action: 'review' }, { action: 'renew' }]);
});

test("others' tasks, dependencies and a quarantine each show with their reason", async () => {
  const { root, tracker, history } = await open();
  await tracker.list();
  await act(root, 'T1', 'claim', 'trae');
  await create(root, 'T2', { dependsOn: ['T1'] });
  await create(root, 'T3', { requiredCaps: ['gpu'] });
  await submitted(root, 'T4');
  await tracker.list();
  appendFileSync(fileOf(root, 'T4', 'card.md'), 'edit');

  const tasks = await tracker.list();
  expect(tasks).toMatchObject([
    { state: 'running' },
    { state: 'blocked' },
    { state: 'todo', barred: expect.stringContaining('gpu') },
    { state: 'stuck', barred: expect.stringContaining('card.md was edited') },
  ]);
  expect(await history()).toMatchObject({ owner: 'trae', lease: { worker: 'trae' } });
  expect(await tracker.blockers(tasks[1])).toEqual(['needs T1, which is claimed']);
  expect((await tracker.history(tasks[1])).blockedByCcloop).toBe(true);
  expect((await tracker.context(tasks[1])).references).toMatchObject([{ ref: 'T1' }]);
  await tracker.record('T2', { op: 'w', cause: 'waive', round: '1', from: 'blocked', to: 'todo', summary: 'Waived.' });
  expect((await tracker.read('T2')).state).toBe('todo');
});

test('the same words queue one task at a time', async () => {
  const { root, tracker } = await open();
  const add = (op) => tracker.create({ op, title: '修复登录', body: '', kind: 'code' });
  const { id, duplicate } = await add('a');
  expect([duplicate, await add('b')]).toMatchObject([false, { id, duplicate: true }]);
  await act(root, id, 'cancel', 'user');
  expect([await add('a'), await add('c')]).toMatchObject([
    { id, duplicate: false },
    { id: `${id}-2`, duplicate: false },
  ]);
});

test('a dry run writes nothing', async () => {
  const { root, tracker, history } = await open({ readOnly: true });
  await act(root, 'T1', 'claim', 'trae', {}, { now: 0 });
  const { tree } = auditBoard(root, 0);
  expect(await tracker.list()).toMatchObject([{ state: 'running' }]);
  expect((await history()).owner).toBe('trae');
  await expect(tracker.reply('T1', 'hello', 'op')).rejects.toThrow(/dry run/);
  expect(auditBoard(root, 0).tree).toEqual(tree);

  const missing = join(root, 'missing');
  expect(await new BoardTracker({ root: missing, worker, filter: String, readOnly: true }).list()).toEqual([]);
  expect(existsSync(missing)).toBe(false);
});
