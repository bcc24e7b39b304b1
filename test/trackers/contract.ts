import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { inAnHour } from './github/rig.ts';

export const filter = (text) => text.replaceAll('hunter2', '[hidden]');
const REPORT = '## Conclusion\n\nThe retry writes twice.';

/** What every tracker must do. `newStore` gives a way to open one store as any worker, with or without a reviewer. */
export function holdToContract(newStore) {
  async function begin({ reviewed = false } = {}) {
    const open = await newStore();
    const [tracker, other] = [open('worker-a', reviewed), open('worker-b')];
    const request = { op: 'new', title: 'Why twice?', body: 'The password is hunter2.', kind: 'investigate' };
    const { id } = await tracker.create(request);
    const look = async (as = tracker) => {
      const task = (await as.list()).find((listed) => listed.id === id);
      return { task, state: task.state, ...(await as.history(task)) };
    };
    const take = async (as = tracker, role = 'author') => {
      const { task, round } = await look(as);
      const claim = { op: randomUUID(), role, round, expiresAt: inAnHour() };
      return { task, claim, ...(await as.claim(task, claim)) };
    };
    const plan = async (cause, to, more = {}) => {
      const { state, round } = await look();
      return { op: randomUUID(), cause, round, from: state, to, summary: `It is ${to}.`, ...more };
    };
    const move = async (...what) => expect(await tracker.record(id, await plan(...what))).toBe('recorded');
    return { tracker, other, request, id, look, take, plan, move };
  }

  test('a task is created once, filtered, queued and unblocked', async () => {
    const { tracker, request, id, look } = await begin();
    expect((await tracker.create(request)).id).toBe(id);
    expect(await tracker.list()).toMatchObject([{ id, title: 'Why twice?', state: 'todo', kinds: ['investigate'] }]);
    expect((await tracker.read(id)).body).toContain('The password is [hidden].');
    expect(await tracker.blockers((await look()).task)).toEqual([]);
    expect(await tracker.read('404')).toBe('closed');
  });

  test('a task keeps the priority, model and effort that it was given, and can be held, moved and cancelled', async () => {
    const { tracker, request } = await begin();
    const wishes = { priority: 'low', model: 'MiniMax-M2', effort: 'high' };
    const { id } = await tracker.create({ ...request, ...wishes, op: 'second', title: 'Later' });
    expect(await tracker.read(id)).toMatchObject(wishes);

    await tracker.arrange(id, { priority: 'high' }, 'raise');
    await tracker.arrange(id, { held: true }, 'hold');
    expect(await tracker.read(id)).toMatchObject({ state: 'todo', priority: 'high', held: true });
    await tracker.arrange(id, { priority: 'normal', held: false }, 'release');
    const task = await tracker.read(id);
    expect([task.priority, Boolean(task.held), task.barred]).toEqual(['normal', false, undefined]);

    await expect(tracker.cancel({ ...task, state: 'stuck' }, 'stale')).rejects.toThrow('has just moved');
    await tracker.cancel(task, 'cancel');
    expect((await tracker.list()).map((listed) => listed.id)).not.toContain(id);
  });

  test('a key has one unfinished task at a time, whoever adds it', async () => {
    const { tracker, other, request } = await begin();
    const add = (as, op, key) => as.create({ ...request, op, key, title: `Update ${op}` });
    const { id } = await add(tracker, 'monday', 'deps');
    expect(await add(other, 'tuesday', 'Deps')).toMatchObject({ id, duplicate: true });
    expect((await add(tracker, 'other', 'audit')).duplicate).toBeFalsy();

    await tracker.cancel(await tracker.read(id), 'cancel');
    expect((await add(other, 'wednesday', 'deps')).id).not.toBe(id);
    expect(await tracker.list()).toHaveLength(3);
  });

  test('one claim wins, wins again when repeated, and can be renewed', async () => {
    const { tracker, other, id, look, take } = await begin();
    const stale = await look(other);
    const { task, claim, won } = await take();
    expect([won, await tracker.claim(task, claim)]).toEqual([true, { won: true }]);
    const rival = { ...claim, op: 'rival' };
    expect(await other.claim(stale.task, rival)).toMatchObject({ won: false, reason: expect.any(String) });
    expect([await tracker.holds(id, claim), await other.holds(id, rival)]).toEqual([true, false]);
    const expiresAt = new Date(Date.now() + 7_200_000).toISOString();
    await tracker.renew(id, expiresAt);
    expect(await look()).toMatchObject({ state: 'running', owner: 'worker-a', lease: { op: claim.op, expiresAt } });
    await tracker.abandon(id, claim, 'no longer wanted');
    expect(await tracker.holds(id, claim)).toBe(false);
  });

  test('a result lands once and ends the claim; a change decided earlier is void', async () => {
    const { tracker, id, look, take, plan } = await begin();
    const { task, claim } = await take();
    const late = await plan('failed', 'stuck');
    const change = await plan('delivered', 'review', { report: `${REPORT} hunter2` });
    await tracker.record(id, change);
    const { timeline } = await look();
    expect([await tracker.record(id, change), await tracker.record(id, late)]).toEqual(['recorded', 'void']);
    expect(await look()).toMatchObject({
      state: 'review',
      report: `${REPORT} [hidden]`,
      latest: { cause: 'delivered' },
      timeline,
    });
    expect([await tracker.holds(id, claim), (await tracker.claim(task, claim)).won]).toEqual([false, false]);
  });

  test('only the owner resumes, also after being stuck', async () => {
    const { other, look, take, move } = await begin();
    await take();
    await move('interrupted', 'paused', { attempts: 1, branch: 'ai/work', backup: 'b1' });
    await move('pause', 'paused');
    expect(await look(other)).toMatchObject({
      state: 'paused',
      attempts: 1,
      branch: 'ai/work',
      backup: 'b1',
      latest: { cause: 'pause' },
    });
    await move('unpause', 'paused');
    expect([(await take(other)).won, (await take()).won]).toEqual([false, true]);
    await move('failed', 'stuck', { attempts: 3 });
    await move('unpause', 'paused', { attempts: 0 });
    expect(await look()).toMatchObject({ state: 'paused', owner: 'worker-a', attempts: 0, branch: 'ai/work' });
    expect((await take()).won).toBe(true);
  });

  test("ccloop's own requeue keeps the generation and its counts; reopening does not", async () => {
    const { tracker, look, take, move } = await begin();
    const { generation } = await look();
    const { task, claim } = await take();
    await move('postponed', 'todo', { attempts: 1, branch: 'ai/work' });
    expect(await look()).toMatchObject({ state: 'todo', generation, attempts: 1, branch: 'ai/work' });
    expect((await tracker.claim(task, { ...claim, op: 'of the old round' })).won).toBe(false);
    await take();
    await move('failed', 'stuck');
    await move('reopen', 'todo');
    const reopened = await look();
    expect([reopened.state, reopened.attempts, reopened.branch, reopened.generation === generation]).toEqual([
      'todo',
      0,
      undefined,
      false,
    ]);
  });

  test('a reply is one comment, until a run has answered it', async () => {
    const { tracker, id, look, take, move } = await begin();
    await take();
    await move('delivered', 'review', { report: REPORT });
    await tracker.reply(id, 'And on Sundays?', 'q');
    await tracker.reply(id, 'And on Sundays?', 'q');
    const { comments, answered } = await look();
    expect({ comments, answered }).toMatchObject({ comments: [{ text: 'And on Sundays?' }], answered: [] });
    expect((await take()).won).toBe(true);
    await move('answered', 'review', { text: 'Then too.', answered: [comments[0].id] });
    expect(await look()).toMatchObject({ state: 'review', answered: [comments[0].id], report: REPORT });
  });

  test('a delivery is held for its reviewer, whose findings go back to the author', async () => {
    const { tracker, id, look, take, move } = await begin({ reviewed: true });
    await take();
    const holdUntil = inAnHour();
    await move('delivered', 'verifying', { report: REPORT, holdUntil });
    expect(await look()).toMatchObject({ state: 'verifying', lease: { worker: 'worker-a', expiresAt: holdUntil } });
    const expiresAt = new Date(Date.now() + 7_200_000).toISOString();
    await tracker.renew(id, expiresAt);
    expect(await look()).toMatchObject({ lease: { expiresAt }, report: REPORT });
    const { claim, won } = await take(tracker, 'reviewer');
    expect([won, await tracker.holds(id, claim), (await look()).state]).toEqual([true, true, 'verifying']);
    await move('rejected', 'paused', { text: 'No evidence.', rejections: 1 });
    expect(await look()).toMatchObject({
      state: 'paused',
      rejections: 1,
      comments: [{ source: 'findings', text: 'No evidence.' }],
    });
    expect((await take()).won).toBe(true);
  });
}
