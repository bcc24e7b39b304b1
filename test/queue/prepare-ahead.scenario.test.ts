import { existsSync, mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY } from '../../src/text/time.ts';
import { inReview } from '../support/in-review.ts';
import { scenario } from '../support/scenario.ts';
import { shownTask } from '../support/socket.ts';

const folderOf = (app, task) => join(app.stateDir, 'workspaces', String(task));
const linesOf = (path) => (existsSync(path) ? readFileSync(path, 'utf8').trim().split('\n') : []);

function leaveIdle(app, task) {
  const then = new Date(Date.now() - 2 * DAY);
  for (const path of [folderOf(app, task), join(folderOf(app, task), '.git')]) utimesSync(path, then, then);
}

test('the next tasks are set up together while an agent works, unclaimed, and again if the base has moved', async () => {
  const world = await scenario();
  const script = [
    { nth: 1, steps: [{ waitFor: 'go' }, { commit: 'a.txt' }] },
    { steps: [{ shell: 'cp made seen.txt; git add seen.txt' }, { commit: 'b.txt' }] },
  ];
  const SETUP_COMMAND = [
    'echo $CCLOOP_TASK >> $SHARED/setups',
    'until [ $CCLOOP_TASK = 1 ] || [ -e $SHARED/finish ]; do sleep 0.1; done',
    'cp version made',
  ].join('; ');
  const app = world.instance({ script, files: { version: 'old' }, settings: { SETUP_COMMAND, PREPARE_AHEAD: 2 } });
  const [, ...waiting] = [app.queue(), app.queue(), app.queue(), app.queue()];
  await world.supervise();
  await expect.poll(() => linesOf(join(world.shared, 'setups')).sort()).toEqual(['1', '2', '3']);
  writeFileSync(join(world.shared, 'finish'), '');
  await expect.poll(() => readdirSync(join(app.stateDir, 'cache/setup'))).toEqual([]);
  expect(waiting.map(({ state, comments }) => [state, comments.length])).toEqual(Array(3).fill(['ai-todo', 0]));
  expect(existsSync(folderOf(app, 4))).toBe(false);

  app.repo.commit('main', { version: 'new' });
  app.agent.release('go');
  await expect.poll(() => waiting.at(-1).state, { timeout: 120_000 }).toBe('ai-review');
  for (const { number } of waiting) expect(app.repo.file(`ai/issue-${number}`, 'seen.txt')).toBe('new');
  expect(linesOf(join(world.shared, 'setups')).sort()).toEqual(['1', '2', '2', '3', '3', '4']);
});

test('tasks that start together ask the remote once whether they may push', async () => {
  const world = await scenario();
  const script = [{ steps: [{ waitFor: 'go' }, { commit: 'a.txt' }] }];
  const app = world.instance({ script, settings: { MAX_PARALLEL: 3, CLAUDE_ACCOUNT: 'one,two,three' } });
  const pushes = join(world.shared, 'pushes');
  app.git('config', 'remote.origin.receivepack', `echo push >>'${pushes}'; git receive-pack`);
  const issues = [app.queue(), app.queue(), app.queue()];
  world.configure({ maxRuns: 3 });
  await world.supervise();
  await expect.poll(() => app.agent.calls()).toHaveLength(3);
  expect(linesOf(pushes)).toHaveLength(1);
  app.agent.release('go');
  await expect.poll(() => issues.map(({ state }) => state)).toEqual(Array(3).fill('ai-review'));
  expect(linesOf(pushes)).toHaveLength(4);
});

test('a setup that fails ahead holds nothing, and runs again at its turn', async () => {
  const world = await scenario();
  const script = [{ steps: [{ waitFor: 'go' }, { commit: 'a.txt' }] }];
  const SETUP_COMMAND = 'echo $CCLOOP_TASK >> $SHARED/setups; [ $CCLOOP_TASK = 1 ] || [ -e $SHARED/fixed ]';
  const app = world.instance({ script, settings: { SETUP_COMMAND } });
  const [, second] = [app.queue(), app.queue()];
  await world.supervise();
  await expect.poll(() => app.log).toContain('could not be prepared ahead');
  expect((await world.succeed('status', '--json')).json.instances[0].health).toBe('ok');
  writeFileSync(join(world.shared, 'fixed'), '');
  app.agent.release('go');
  await expect.poll(() => second.state).toBe('ai-review');
  expect(linesOf(join(world.shared, 'setups'))).toEqual(['1', '2', '2']);
});

test('an instance keeps its place in the queue for an account while its setup runs', async () => {
  const world = await scenario();
  world.agent.script([{ when: 'busy', steps: [{ waitFor: 'go' }] }, { steps: [{ commit: 'a.txt' }] }]);
  const SETUP_COMMAND = 'until [ -e $SHARED/finish ]; do sleep 0.1; done';
  const slow = world.instance({ name: 'slow', settings: { SETUP_COMMAND } });
  const [busy, late] = ['busy', 'late'].map((name) => world.instance({ name }));
  const waiting = async () => (await world.succeed('status', '--json')).json.accounts[0].waiting;
  slow.queue();
  await world.supervise();
  await expect.poll(waiting).toEqual(['slow']);
  busy.queue({ title: 'Keep it busy' });
  await expect.poll(() => world.agent.calls().length).toBe(1);
  late.queue();
  await expect.poll(waiting).toEqual(['slow', 'late']);
  writeFileSync(join(world.shared, 'finish'), '');
  await expect.poll(() => readdirSync(join(slow.stateDir, 'cache/setup'))).toEqual([]);
  await world.succeed('tick', 'slow');
  expect(await waiting()).toEqual(['slow', 'late']);
});

test('a task keeps its slot while its setup runs, also from a task for another model', async () => {
  const world = await scenario();
  const SETUP_COMMAND = 'until [ $CCLOOP_TASK = 2 ] || [ -e $SHARED/finish ]; do sleep 0.1; done';
  const app = world.instance({ script: [{ steps: [{ commit: 'a.txt' }] }], settings: { SETUP_COMMAND } });
  app.queue({ labels: ['ai-priority:urgent', 'ai-model:opus'] });
  const low = app.queue({ labels: ['ai-priority:low'] });
  await world.supervise();
  await shownTask(app, 2).toBe('todo: waits for SETUP_COMMAND in the folder of #1');
  writeFileSync(join(world.shared, 'finish'), '');
  await expect.poll(() => low.state).toBe('ai-review');
  expect(app.runs.map(({ task }) => task.id)).toEqual(['1', '2']);
});

test('an idle folder is freed with nothing lost, its task goes on, and closing takes the rest', async () => {
  const { world, app, issue } = await inReview();
  const conversation = join(app.stateDir, 'workspaces/.private/1/.claude');
  mkdirSync(conversation, { recursive: true });
  writeFileSync(join(folderOf(app, 1), 'notes.txt'), 'mine');
  await app.pass();
  expect(existsSync(folderOf(app, 1))).toBe(true);

  leaveIdle(app, 1);
  await app.pass();
  expect([existsSync(folderOf(app, 1)), existsSync(conversation)]).toEqual([false, true]);
  expect((await world.succeed('backups', '--json')).stdout).toContain('notes.txt');

  issue.comment('Please add another file.');
  await app.pass();
  expect(app.agent.calls()[1].resumed).toBe(true);
  expect(app.repo.files('ai/issue-1')).toEqual(['README.md', 'file-1.txt', 'file-2.txt']);

  leaveIdle(app, 1);
  await app.pass();
  issue.close();
  await app.pass();
  expect(existsSync(conversation)).toBe(false);
});

test('a low disk frees a folder at once, but never one with the changes of a person', async () => {
  const { world, app } = await inReview();
  app.queue();
  await app.pass();
  writeFileSync(join(folderOf(app, 1), 'README.md'), 'edited by hand');
  world.configure({ minFreeDiskMb: 2 ** 40 });
  await app.pass();
  expect([1, 2].map((task) => existsSync(folderOf(app, task)))).toEqual([true, false]);
  expect(app.log).toMatch(/its folder is not freed: .* has tracked changes \(README.md\)/);
});
