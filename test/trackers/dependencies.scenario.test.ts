import { expect, test } from 'vitest';
import { scenario } from '../support/scenario.ts';

const depends = (...items) => `<!-- ccloop:depends ${JSON.stringify(items)} -->`;
const on = (target, state, more) => ({ type: target.isPull ? 'pr' : 'issue', number: target.number, state, ...more });

/** An instance whose one place in review is taken, so that what is queued stays there to be seen. */
async function heldBack(options) {
  const world = await scenario();
  const app = world.instance({ settings: { MAX_OPEN_REVIEWS: 1 }, ...options });
  app.repo.open({ labels: ['ai-review'] });
  return { world, app, repo: app.repo };
}

test('each kind of dependency blocks with one comment, and queues the issue again once it is met', async () => {
  const { world, app, repo } = await heldBack({ policy: { DEPENDENCY_DONE_LABELS: 'shipped' } });
  const pull = (branch) => {
    repo.commit(branch, { [branch]: 'x' });
    return repo.openPull({ branch });
  };
  const [merged, dropped] = [pull('merged'), pull('dropped')];
  const [closed, reviewed, shipped] = [repo.open(), repo.open(), repo.open()];
  const elsewhere = world.github.repo('acme/lib').open();
  const waiting = [
    on(merged, 'merged'),
    on(merged, 'closed'),
    on(dropped, 'closed'),
    on(closed, 'closed'),
    on(closed, 'done'),
    on(reviewed, 'review'),
    on(shipped, 'done'),
    on(elsewhere, 'closed', { repo: 'acme/lib' }),
  ].map((item) => app.queue({ body: depends(item) }));
  waiting.push(app.queue().blockBy(closed));
  const neverMerged = app.queue({ body: depends(on(dropped, 'merged'), on(closed, 'closed')) });
  const examples = `See #${closed.number}.\n\n\`\`\`\n${depends(on(closed, 'closed'))}\n\`\`\`\n> ${depends(on(closed, 'closed'))}`;
  const free = app.queue({ body: examples });
  const states = () => waiting.map(({ state }) => state);

  await app.tick();
  await app.pass();

  expect(states()).toEqual(waiting.map(() => 'ai-blocked'));
  expect(waiting.map(({ ccloopEvents }) => ccloopEvents.map(({ type }) => type))).toEqual(waiting.map(() => ['state']));
  expect(waiting[7].conversation).toContain('acme/lib#1 is still open');
  expect(neverMerged.conversation).toMatch(/#3 is not merged yet[\s\S]*#4 is still open/);
  expect(free).toMatchObject({ state: 'ai-todo', comments: [] });

  merged.merge();
  for (const target of [dropped, closed, elsewhere]) target.close();
  reviewed.label('ai-review');
  shipped.label('shipped');
  await expect.poll(() => app.tick().then(states)).toEqual(waiting.map(() => 'ai-todo'));

  expect(neverMerged.state).toBe('ai-blocked');
  expect((await world.succeed('status')).stdout).toContain('#3 was closed without being merged');
  expect([app.agent.calls(), app.git('branch', '--list', 'ai/*')]).toEqual([[], '']);
});

test('what can never be met is explained, and only a person lifts their own block or waives one', async () => {
  const { world, app, repo } = await heldBack();
  const egg = app.queue({ body: depends({ type: 'issue', number: 3, state: 'closed' }) });
  const hen = app.queue({ body: depends(on(egg, 'closed')) });
  const malformed = app.queue({ body: '<!-- ccloop:depends [{"type":"pr","number":9 -->' });
  const missing = app.queue({ body: depends({ type: 'issue', number: 999, state: 'closed' }) });
  const byHand = repo.open({ labels: ['ai-blocked'] });
  const twoKinds = app.queue({ kind: 'test', labels: ['ai-task:code', 'bug'] });

  await app.tick();

  for (const issue of [egg, hen, malformed, missing, byHand]) expect(issue.state).toBe('ai-blocked');
  expect(egg.conversation).toContain('cycle: #2 → #3 → #2');
  expect(malformed.conversation).toMatch(/`depends` block.*JSON/);
  expect(missing.conversation).toContain('#999 does not exist');
  expect(byHand.comments).toEqual([]);
  expect(twoKinds.labels).toEqual(['ai-task:code', 'bug', 'ai-task:test', 'ai-stuck']);
  expect(twoKinds.conversation).toContain('more than one kind');

  await world.succeed('unblock', 'app', missing.number);
  await world.succeed('unblock', 'app', byHand.number);
  missing.edit({ body: `More words.\n\n${missing.body}` });
  await app.pass();
  expect([missing.state, byHand.state]).toEqual(['ai-todo', 'ai-todo']);

  missing.edit({ body: missing.body.replace('999', '998') });
  app.set({ MAX_OPEN_REVIEWS: undefined });
  app.agent.script([{ steps: [{ commit: 'a.txt' }] }]);
  await app.pass();

  expect([missing.state, byHand.state]).toEqual(['ai-blocked', 'ai-review']);
  expect(missing.lastComment.body).toContain('#998 does not exist');
});

test('a policy may say that closing an issue is not enough for done', async () => {
  const { app, repo } = await heldBack({ policy: { DEPENDENCY_CLOSED_IS_DONE: 'no' } });
  const target = repo.open().close();
  const issue = app.queue({ body: depends(on(target, 'done')) });
  await app.tick();
  expect(issue.state).toBe('ai-blocked');

  target.label('done');

  await expect.poll(() => app.tick().then(() => issue.state)).toBe('ai-todo');
});

test('an ai-blocked that a person adds beside another state holds the issue until it is unblocked', async () => {
  const world = await scenario();
  const app = world.instance({ script: [{ steps: [{ commit: '{{call}}.txt' }] }] });
  const issue = app.queue().label('ai-blocked');
  expect((await app.tick('--dry-run')).stdout).toMatch(/wait .*blocked by a person/);

  await world.succeed('unblock', 1);
  await app.pass();
  expect(issue.labels).toEqual(['ai-review']);

  issue.label('ai-blocked').comment('Make it blue');
  await app.tick();
  expect([issue.labels, app.agent.calls().length]).toEqual([['ai-review', 'ai-blocked'], 1]);

  await world.succeed('unblock', 1);
  expect(issue.labels).toEqual(['ai-review']);

  issue.label('ai-blocked').label('ai-todo');
  await app.pass();
  expect([issue.labels, app.agent.calls().length]).toEqual([['ai-review'], 2]);
});
