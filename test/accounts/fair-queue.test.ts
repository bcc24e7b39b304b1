import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { FairQueue } from '../../src/accounts/fair-queue.ts';
import { Scheduler } from '../../src/supervisor/scheduler.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const pass = (ms) => vi.advanceTimersByTimeAsync(ms);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Instances that always have work for one busy account. `tickMs` makes some slow, and `declines` never take it. */
function contest(names, { tickMs = {}, declines = [], priorities = {} } = {}) {
  const world = { free: false, took: [], woken: [] };
  world.turns = new FairQueue({
    isFree: async () => world.free,
    async wake(name) {
      world.woken.push(name);
      await sleep(tickMs[name] ?? 10);
      const takes = world.free && !declines.includes(name) && world.turns.mayTake(name, 'account');
      if (takes) Object.assign(world, { free: false, took: [...world.took, name] });
      world.turns.report(name, ['account'], takes, priorities[name]);
    },
  });
  for (const name of names) world.turns.report(name, ['account'], false, priorities[name]);
  return world;
}

test('waiters take an account in turn, when another process frees it without a word', async () => {
  const world = contest(['a', 'b', 'c']);
  await pass(5000);
  expect(world.woken).toEqual([]);
  for (let round = 0; round < 5; round++) {
    world.free = true;
    expect(world.turns.mayTake('newcomer', 'account')).toBe(false);
    await pass(300);
  }
  expect(world.took).toEqual(['a', 'b', 'c', 'a', 'b']);
  expect(world.turns.waitingFor('account')).toEqual(['c', 'a', 'b']);
});

test('priority goes before turns, until an instance has started nothing for half a day', async () => {
  const world = contest(['low', 'a', 'b'], { priorities: { low: 'low' } });
  const rounds = async (count) => {
    for (let round = 0; round < count; round++) {
      world.free = true;
      await pass(300);
    }
    return world.took.splice(0);
  };
  expect(await rounds(4)).toEqual(['a', 'b', 'a', 'b']);
  expect(['high', 'normal'].map((priority) => world.turns.mayTake('newcomer', 'account', priority))).toEqual([
    true,
    false,
  ]);
  expect(world.turns.mayTake('a', 'account', 'low')).toBe(false);

  vi.setSystemTime(Date.now() + 11 * 3_600_000);
  expect(await rounds(2)).toEqual(['a', 'b']);
  vi.setSystemTime(Date.now() + 3_600_000);
  expect(await rounds(4)).toEqual(['low', 'a', 'b', 'a']);
});

test('an account is kept for a moment for a higher priority whose last run is being published', async () => {
  const world = contest(['low'], { priorities: { low: 'low' } });
  world.turns.expect('publishing', { willWant: () => true });
  world.free = true;
  await pass(15_000);
  expect([world.took, world.turns.mayTake('publishing', 'account')]).toEqual([[], true]);
  await pass(6000);
  expect(world.took).toEqual(['low']);
});

test('a waiter whose tick hangs loses its turn, and holds up no later one', async () => {
  const world = contest(['hung', 'b'], { tickMs: { hung: 600_000 } });
  world.free = true;
  await pass(2300);
  expect(world.took).toEqual(['b']);
  world.free = true;
  await pass(300);
  expect(world.took).toEqual(['b', 'b']);
});

test('a waiter with a slow remote loses one turn, and is then given the time that it needs', async () => {
  const world = contest(['slow', 'fast'], { tickMs: { slow: 5000 } });
  for (let round = 0; round < 6; round++) {
    world.free = true;
    await pass(10_000);
  }
  expect(world.took).toEqual(['fast', 'fast', 'slow', 'fast', 'slow', 'fast']);
});

test('when every tick is slower than a turn, the account is still taken', async () => {
  const world = contest(['a', 'b'], { tickMs: { a: 3000, b: 3000 } });
  world.free = true;
  await pass(3300);
  expect(world.took).toEqual(['a']);
});

test('a waiter that leaves a free account alone is woken once, and blocks nobody', async () => {
  const world = contest(['a'], { declines: ['a'] });
  world.free = true;
  await pass(60_000);
  expect(world.woken).toEqual(['a']);
  expect(world.turns.mayTake('newcomer', 'account')).toBe(true);
});

test('with nobody waiting, nothing is polled', async () => {
  const { turns } = contest(['a']);
  turns.report('a', [], false);
  await pass(1000);
  expect(vi.getTimerCount()).toBe(0);
});

test('wake-ups during a tick collapse into one more, whose result they all get', async () => {
  let ticks = 0;
  const tickTimer = new Scheduler().add(async () => {
    const number = ++ticks;
    await sleep(100);
    return { nextInMs: 15_000, number };
  });
  await pass(50);
  const wakes = Promise.all([tickTimer.wake(), tickTimer.wake(), tickTimer.wake()]);
  await pass(1000);
  expect((await wakes).map((result) => result.number)).toEqual([2, 2, 2]);
  tickTimer.stop();
  expect(await tickTimer.wake()).toBeUndefined();
  await pass(60_000);
  expect(ticks).toBe(2);
});

test('a hundred instances spread over their interval, and one that hangs delays none', async () => {
  const scheduler = new Scheduler();
  let times = [];
  scheduler.add(() => new Promise(() => {}));
  for (let n = 0; n < 100; n++) scheduler.add(async () => times.push(Date.now()) && { nextInMs: 15_000 });
  await pass(30_000);
  times = [];
  await pass(15_000);
  expect(times).toHaveLength(100);
  const busiest = Math.max(...times.map((from) => times.filter((time) => time >= from && time < from + 1000).length));
  expect(busiest).toBeLessThan(15);
});
