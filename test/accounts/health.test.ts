import { expect, test } from 'vitest';
import {
  afterRun as charged,
  HEALTHY,
  restsUntil,
  resultForTask,
  spentToday,
  unavailableReason,
  withShare,
} from '../../src/accounts/health.ts';
import { DAY, dayOf, HOUR, isoTime, MINUTE } from '../../src/text/time.ts';
import { NO_SPEND } from '../../src/workflow/agent-result.ts';

const now = Date.parse('2026-03-01T12:00:00Z');
const ending = (kind, more = {}) => ({ kind, detail: kind, text: '', deniedTools: [], spend: NO_SPEND, ...more });

const afterRun = (health, id, ...rest) => charged(health, { id, instance: 'app', worker: 'own' }, ...rest);

test('outages rest the account for a minute, doubling to an hour, until a run completes', () => {
  let health = HEALTHY;
  const rests = [];
  for (let run = 0; run < 8; run++) {
    health = afterRun(health, `run-${run}`, ending('outage'), now);
    rests.push((restsUntil(health, now) - now) / MINUTE);
  }
  expect(rests).toEqual([1, 2, 4, 8, 16, 32, 60, 60]);

  health = afterRun(afterRun(health, 'good', ending('completed'), now), 'bad', ending('outage'), now);
  expect(restsUntil(health, now)).toBe(now + MINUTE);
});

test('a usage limit rests the account until its reset, and a reset in the past still gives it a rest', () => {
  const limited = (resets) => afterRun(HEALTHY, 'run', ending('usage-limit', { resetsAt: isoTime(resets) }), now);

  expect(restsUntil(limited(now + 3 * HOUR), now)).toBe(now + 3 * HOUR);
  expect(unavailableReason('a', limited(now + 3 * HOUR), now + 3 * HOUR)).toBeUndefined();
  expect(restsUntil(limited(now - HOUR), now)).toBe(now + MINUTE);
});

test.for(['login-lost', 'billing', 'refused', 'unknown-model'])(
  '%s parks the account until a run completes',
  (kind) => {
    const parked = afterRun(afterRun(HEALTHY, 'run', ending(kind), now), 'probe', ending(kind), now + HOUR);

    expect(unavailableReason('a', parked, now + 30 * DAY)).toMatch(new RegExp(`^a is parked.*: ${kind}$`));
    expect(parked.parked.since).toBe(isoTime(now));
    expect(unavailableReason('a', afterRun(parked, 'next', ending('completed'), now), now)).toBeUndefined();
  },
);

test('a probe that meets an outage leaves the account parked', () => {
  const parked = afterRun(HEALTHY, 'run', ending('login-lost'), now);
  expect(afterRun(parked, 'probe', ending('outage'), now).parked).toEqual(parked.parked);
});

test('where probes pass and runs fail, the probes come ever more seldom', () => {
  let health = HEALTHY;
  const waits = [];
  for (let round = 0; round < 4; round++) {
    health = afterRun(health, `run-${round}`, ending('billing'), now);
    waits.push((Date.parse(health.parked.probeAt) - now) / MINUTE);
    health = charged(health, { id: `probe-${round}`, isQuestion: true, instance: 'app' }, ending('completed'), now);
    expect(unavailableReason('a', health, now)).toBeUndefined();
  }
  expect(waits).toEqual([10, 20, 40, 80]);
});

test('a machine whose date is a day behind adds to the shared spend, and does not erase it', () => {
  const costly = ending('completed', { spend: { ...NO_SPEND, costUsd: 2 } });
  const health = afterRun(afterRun(HEALTHY, 'east', costly, now + DAY), 'west', costly, now);
  expect([0, 1, 2].map((days) => spentToday(health, now + days * DAY))).toEqual([4, 4, 0]);
});

test('a run that is settled twice is charged once, and to its own day', () => {
  const costly = ending('completed', { spend: { ...NO_SPEND, costUsd: 2 } });
  const health = afterRun(afterRun(HEALTHY, 'run', costly, now), 'run', costly, now);

  expect([spentToday(health, now), spentToday(health, now + DAY)]).toEqual([2, 0]);
});

test('a run that is settled again after another has ended is charged once', () => {
  const costly = ending('completed', { spend: { ...NO_SPEND, costUsd: 2 } });
  const health = ['one', 'two', 'one'].reduce((sofar, id) => afterRun(sofar, id, costly, now), HEALTHY);
  expect(spentToday(health, now)).toBe(4);
});

test.each([
  ['nothing', undefined, 3],
  ['only another worker’s share', { day: dayOf(now), usd: 4, shares: { other: 4 } }, 7],
  ['an older copy', { day: dayOf(now), usd: 5, shares: { other: 4, own: 1 } }, 7],
  ['all of it', { day: dayOf(now), usd: 3, shares: { own: 3 } }, 3],
  ['more, from a probe', { day: dayOf(now), usd: 3.5, shares: { own: 3.5 } }, 3.5],
  ['a total with no shares', { day: dayOf(now), usd: 3 }, 3],
  ['yesterday’s', { day: dayOf(now - DAY), usd: 9, shares: { own: 9 } }, 3],
  ['another machine’s tomorrow', { day: dayOf(now + DAY), usd: 1, shares: { other: 1 } }, 1],
])('three dollars of runs on disk are restored once to a store that has %s', (_, spent, usd) => {
  const restored = withShare({ ...HEALTHY, spent }, 'own', { costUsd: 3 }, now);
  expect(spentToday(restored, now)).toBe(usd);
  expect(withShare(restored, 'own', { costUsd: 3 }, now)).toBe(restored);
});

// A letter is a task's run and ? a probe. With ! it got no reply.
test.for([
  ['a!', 'free', 'postponed'],
  ['a! b!', 'parked', 'postponed'],
  ['a! c b!', 'free', 'postponed'],
  ['a! c a!', 'free', 'charged'],
  ['a! a a!', 'free', 'postponed'],
  ['a! c b! a!', 'parked', 'postponed'],
  ['a! a!', 'probed at once', 'postponed'],
  ['a! a! ?!', 'parked', 'postponed'],
  ['a! a! ? a!', 'free', 'charged'],
  ['a! b! ? a!', 'free', 'put off 10 min'],
  ['a! b! ? a! b! a!', 'free', 'put off 20 min'],
  ['a! b! ? a! c!', 'parked', 'postponed'],
  ['a! b! ? a! b! c a!', 'free', 'charged'],
  ['?! ?!', 'free', 'postponed'],
])('after %s the account is %s and the task %s', ([runs, ...expected]) => {
  let [health, result] = [HEALTHY, undefined];
  for (const [id, [name, fails]] of runs.split(' ').entries()) {
    const call = {
      id: `${id}`,
      instance: 'app',
      worker: 'own',
      ...(name === '?' ? { isQuestion: true } : { task: name }),
    };
    const ended = ending(fails ? 'unanswered' : 'completed');
    health = charged(health, call, ended, now);
    expect(charged(health, call, ended, now)).toBe(health);
    result = resultForTask(health, call, ended, now);
  }
  const account = !health.parked ? 'free' : health.parked.probeAt === isoTime(now) ? 'probed at once' : 'parked';
  const wait = result.resetsAt && `put off ${(Date.parse(result.resetsAt) - now) / MINUTE} min`;
  expect([account, wait ?? (result.kind === 'interrupted' ? 'charged' : 'postponed')]).toEqual(expected);
});
