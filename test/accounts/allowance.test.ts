import { expect, test } from 'vitest';
import { inSpendingOrder, reservedUntil } from '../../src/accounts/allowance.ts';
import { afterRun, HEALTHY, resumed, unavailableReason } from '../../src/accounts/health.ts';
import { DAY, HOUR, isoTime } from '../../src/text/time.ts';
import { NO_SPEND } from '../../src/workflow/agent-result.ts';

const now = new Date(2026, 0, 5, 20).getTime();
const window = (used, left) => ({ used, resetsAt: isoTime(now + left) });
const result = (kind, more = {}) => ({ kind, detail: kind, spend: NO_SPEND, ...more });

test.for([
  ['the week that ends first', { weekly: window(0.1, 5 * DAY) }, { weekly: window(0.7, DAY) }],
  [
    'the week, before the five hours',
    { weekly: window(0, 5 * DAY), fiveHour: window(0, HOUR) },
    { weekly: window(0, DAY) },
  ],
  [
    'the five hours, where the weeks end alike',
    { weekly: window(0, 50 * HOUR), fiveHour: window(0, 4 * HOUR) },
    { weekly: window(0, 60 * HOUR), fiveHour: window(0, HOUR) },
  ],
  ['any week, before one that has just reset', { weekly: window(0.9, -HOUR) }, { weekly: window(0, 5 * DAY) }],
  ['an account that never reported, before a new week', { weekly: window(0, 6 * DAY) }, undefined],
])('spent first: %s', ([, later, sooner]) => {
  expect(inSpendingOrder([{ windows: later }, { windows: sooner }], now)[0].windows).toBe(sooner);
});

test('an API key is spent last, and equals keep their order', () => {
  const accounts = [{ name: 'paid', isMetered: true }, { name: 'b' }, { name: 'a' }];
  expect(inSpendingOrder(accounts, now).map(({ name }) => name)).toEqual(['b', 'a', 'paid']);
});

test.for([
  [20, { fiveHour: window(0.79, HOUR) }, undefined],
  [20, { fiveHour: window(0.8, HOUR), weekly: window(0.5, DAY) }, now + HOUR],
  [30, { fiveHour: window(0.9, HOUR), weekly: window(0.7, DAY) }, now + DAY],
  [20, { fiveHour: window(0.99, -1) }, undefined],
  [0, { fiveHour: window(1, HOUR) }, undefined],
])('a reserve of %i with %j', ([reserve, windows, until]) => {
  expect(reservedUntil({ reserve, windows }, now)).toBe(until);
});

test('a limit on one model rests that model, and whatever name was found to mean it', () => {
  const limit = result('usage-limit', { limitedModel: 'opus', resetsAt: isoTime(now + DAY) });
  const met = (health, model) => afterRun(health, { id: `${model}`, model, instance: 'app', worker: 'a' }, limit, now);
  const models = ['opus', 'claude-Opus-5', 'sonnet', undefined];
  const resting = (health, time = now) => models.filter((model) => unavailableReason('a', health, time, model));
  const once = met(HEALTHY, 'opus');

  expect(resting(once)).toEqual(['opus', 'claude-Opus-5']);
  expect(resting(met(once, undefined))).toEqual(['opus', 'claude-Opus-5', undefined]);
  expect([resting(once, now + DAY), resting(resumed(once))]).toEqual([[], []]);
});
