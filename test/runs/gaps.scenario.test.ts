// A run survives what happens around it: hours of sleep or downtime, and a board that cannot be read for a while.
import { appendFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HOUR } from '../../src/text/time.ts';
import { scenario } from '../support/scenario.ts';
import { shown, shownTask } from '../support/socket.ts';

async function midRun({ board }) {
  const clock = join(import.meta.dirname, '../support/clock-jump.cjs');
  const world = await scenario({ env: { NODE_OPTIONS: `--require ${JSON.stringify(clock)}` } });
  const app = world.instance({ board, script: [{ steps: [{ waitFor: 'go' }, { commit: 'a.txt' }] }] });
  const { task } = (await world.succeed('add', '--title', 'Need a file', '--json')).json;
  const supervisor = await world.supervise();
  await expect.poll(() => app.agent.calls()).toHaveLength(1);
  const jump = (hours) => {
    writeFileSync(join(world.dir, 'jump'), `${hours * HOUR}`);
    renameSync(join(world.dir, 'jump'), join(world.home, 'clock-jump'));
  };
  const deliversOnce = async () => {
    await shownTask(app, task).toMatch(/^review: Delivered 1 commit/);
    expect(app.agent.calls()).toHaveLength(1);
  };
  return { world, app, task, supervisor, jump, deliversOnce };
}

const TRACKERS = [{ tracker: 'GitHub' }, { tracker: 'a board', board: true }];

test.for(TRACKERS)('on $tracker, a sleep and then hours of downtime cost no run', async (tracker) => {
  const { world, app, supervisor, jump, deliversOnce } = await midRun(tracker);
  jump(8);
  await expect.poll(() => Date.parse(app.runs[0].expiresAt)).toBeGreaterThan(Date.now() + 8 * HOUR);

  await supervisor.kill();
  app.agent.release('go');
  await expect.poll(() => app.agent.calls()[0].endedAt).toBeDefined();
  jump(16);
  await world.supervise();

  await deliversOnce();
});

test('a board that is missing for a while closes no task', async () => {
  const { world, app, deliversOnce } = await midRun({ board: true });
  renameSync(app.boardRoot, `${app.boardRoot}-away`);
  await shown(world, ({ instances }) => instances[0].reason).toMatch(/There is no board at/);

  renameSync(`${app.boardRoot}-away`, app.boardRoot);
  app.agent.release('go');

  await deliversOnce();
});

test('the result of a task that is quarantined during its run waits for the repair', async () => {
  const { world, app, task, deliversOnce } = await midRun({ board: true });
  appendFileSync(join(app.boardRoot, 'tasks', task, 'card.md'), '\n');
  app.agent.release('go');
  await shownTask(app, task).toMatch(/publishing failed.*quarantined/);

  await world.succeed('board', 'replay', '--task', task, '--write');

  await deliversOnce();
});
