import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { holderOf, tryClaim } from '../../src/locks/claims.ts';
import { withMutex } from '../../src/locks/mutex.ts';
import { identify, self } from '../../src/processes/identity.ts';
import { scratch } from '../support/scratch.ts';
import { lockTrial } from './lock-trial.ts';
import { start } from './programs.ts';

function sleeper() {
  const started = start('sleep', ['120']);
  onTestFinished(started.kill);
  return started;
}

test('a claim has one holder until it is released, and leaves one file', async () => {
  const dir = scratch();
  const winners = (await Promise.all([1, 2, 3].map(() => tryClaim(dir, { task: '7' })))).filter(Boolean);
  expect(winners).toHaveLength(1);
  expect(holderOf(dir)).toMatchObject({ pid: process.pid, about: { task: '7' } });
  await winners[0].release();
  expect(await tryClaim(dir)).toBeDefined();
  expect(readdirSync(dir)).toEqual(['g.2']);
});

test('a stopped holder keeps its claim, a dead one frees it, and its late release frees nobody else', async () => {
  const dir = scratch();
  const { child, kill } = sleeper();
  const first = await tryClaim(dir);
  await first.handTo(identify(child.pid));
  child.kill('SIGSTOP');
  expect(await tryClaim(dir)).toBeUndefined();
  await kill();
  expect(await tryClaim(dir, { turn: 'second' })).toBeDefined();
  await expect(first.handTo(self())).rejects.toThrow('no longer held');
  await first.release();
  expect(holderOf(dir).about).toEqual({ turn: 'second' });
});

const record = (identity) => JSON.stringify({ v: 1, processes: [identity], since: '', about: {} });
test.for([
  ['is empty', () => ''],
  ['is cut short', () => record(self()).slice(0, 30)],
  ['names a pid that has been given out again', () => record({ ...self(), startTime: '1' })],
  ['is from before a reboot', () => record({ ...self(), bootId: 'earlier' })],
])('a record that %s holds nothing', async ([, text]) => {
  const dir = scratch();
  writeFileSync(join(dir, 'g.4'), text());
  expect(await tryClaim(dir)).toBeDefined();
});

test('a process that died holding the outer lock is not waited for', async () => {
  const dir = scratch();
  mkdirSync(join(dir, 'turnstile'));
  expect(await tryClaim(dir)).toBeDefined();
  expect(readdirSync(dir)).toEqual(['g.1']);
});

test('callers in one process take turns, also after one throws', async () => {
  const dir = scratch();
  let count = 0;
  await expect(withMutex(dir, () => Promise.reject(new Error('no')))).rejects.toThrow('no');
  const addOne = async () => {
    const seen = count;
    await breathe();
    count = seen + 1;
  };
  await Promise.all(Array.from({ length: 30 }, () => withMutex(dir, addOne)));
  expect(count).toBe(30);
});

test('there are never two holders under random SIGSTOP and SIGKILL', async () => {
  const counts = await lockTrial({ rounds: 300, seed: 1 });
  expect(counts.doubleHolds).toBe(0);
});

test('the same trial finds two holders when there is no lock', async () => {
  expect((await lockTrial({ rounds: 300, seed: 1, unlocked: true })).doubleHolds).toBeGreaterThan(0);
});
