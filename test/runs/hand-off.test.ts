import { afterEach, expect, test, vi } from 'vitest';
import { HandOff } from '../../src/runs/hand-off.ts';

afterEach(() => void vi.useRealTimers());

const { signal } = new AbortController();

test('publishing goes on only after the next run was found and has started', async () => {
  const seen = [];
  let phase = 'publishing';
  let looks = 0;
  const handOff = new HandOff((...phases) => ++looks && phases.includes(phase));
  const waiting = handOff.giveWay(signal).then(() => seen.push('publishes'));
  await handOff.during(async () => {
    phase = 'launching';
  });
  await expect.poll(() => looks).toBeGreaterThan(2);
  seen.push('started');
  phase = 'running';
  await waiting;
  expect(seen).toEqual(['started', 'publishes']);
});

test.each([
  ['a run that never starts', () => new HandOff(() => true)],
  [
    'a tracker that never answers',
    () => {
      const handOff = new HandOff(() => false);
      void handOff.during(() => new Promise(() => {}));
      return handOff;
    },
  ],
])('%s holds publishing up for 10 s, and no longer', async (_, make) => {
  vi.useFakeTimers({ toFake: ['Date'], now: 0 });
  const clock = setInterval(() => vi.setSystemTime(Date.now() + 1000), 10);
  await make().giveWay(signal);
  clearInterval(clock);
  expect(Date.now()).toBeGreaterThanOrEqual(10_000);
});

test('a supervisor that stops does not wait for a hand-off', async () => {
  await expect(new HandOff(() => true).giveWay(AbortSignal.abort())).rejects.toThrow('aborted');
});
