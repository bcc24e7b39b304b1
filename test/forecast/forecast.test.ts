import { expect, test } from 'vitest';
import { forecast } from '../../src/forecast/forecast.ts';
import { forecastText } from '../../src/forecast/text.ts';
import { HOUR, isoTime, MINUTE } from '../../src/text/time.ts';

const now = new Date(2026, 0, 5, 20).getTime();
const window = (used, left) => ({ used, resetsAt: isoTime(now + left) });
const HALF_HOUR = { ms: 30 * MINUTE, agentMs: 30 * MINUTE, usd: 1 };

/** Tasks are written `a1`: the instance, and the place in it. */
function rows({ tasks, pace = {}, account = {}, health = 'ok' }) {
  const usual = { perTask: HALF_HOUR, accounts: ['x'], leased: true, maxParallel: 1, maxRuns: 4 };
  return {
    instances: ['a', 'b'].map((name) => ({ name, health, spentTodayUsd: 0, pace: { ...usual, ...pace } })),
    accounts: [{ name: 'x', state: 'free', waiting: [], spentTodayUsd: 0, ...account }],
    tasks: Object.entries(tasks).map(([id, more]) => ({
      id,
      instance: id[0],
      place: Number(id[1]),
      state: 'todo',
      ...more,
    })),
  };
}

const THREE = { a1: {}, a2: {}, b1: {} };

test.for([
  ['instances take turns', { tasks: THREE }, [0, 60, 30]],
  ['the longest waiter is first', { tasks: THREE, account: { waiting: ['b', 'a'] } }, [30, 60, 0]],
  ['priority goes before turns', { tasks: { ...THREE, b1: { priority: 'low' } } }, [0, 30, 60]],
  [
    'a live run ends first',
    { tasks: { a1: {} }, account: { holder: { instance: 'b', since: isoTime(now - 10 * MINUTE) } } },
    [20],
  ],
  ['a rest ends first', { tasks: { a1: {} }, account: { restUntil: isoTime(now + HOUR) } }, [60]],
  [
    'a reserve waits for the reset',
    {
      tasks: THREE,
      account: { reserve: 20, windows: { fiveHour: window(0.6, 3 * HOUR) }, perRun: { fiveHour: 0.15 } },
    },
    [0, 180, 30],
  ],
  [
    'another model goes ahead',
    {
      tasks: { a1: { model: 'opus' }, a2: {} },
      account: { modelRests: [{ model: 'opus', until: isoTime(now + 2 * HOUR), askedAs: [] }] },
    },
    [120, 0],
  ],
  ['WORK_HOURS', { tasks: THREE, pace: { workHours: '22:00-22:45' } }, [120, 120 + 24 * 60, 150]],
  ['MAX_OPEN_REVIEWS', { tasks: THREE, pace: { maxOpenReviews: 1 } }, [0, undefined, 30]],
  ['a budget lasts until midnight', { tasks: THREE, account: { dailyBudgetUsd: 2 } }, [0, 240, 30]],
  ['maxRuns', { tasks: THREE, pace: { leased: false, maxParallel: 2, maxRuns: 2 } }, [0, 30, 0]],
  ['a parked account', { tasks: { a1: {} }, account: { state: 'parked' } }, [undefined]],
  ['a paused instance', { tasks: { a1: {} }, health: 'paused' }, [undefined]],
])('forecast: %s', ([, given, minutes]) => {
  const starts = forecast(rows(given), now).tasks.map(
    ({ startsAt }) => startsAt && (Date.parse(startsAt) - now) / MINUTE,
  );
  expect(starts).toEqual(minutes);
});

test.for([
  [{ morning: '21:00' }, 'Forecast: 2 of 3 queued tasks should be done by 21:00, and the last at about 21:30.'],
  [{ maxOpenReviews: 1 }, 'Forecast: 2 of 3 queued tasks should be done by 2026-01-06 08:00; 1 cannot be foreseen.'],
  [{ perTask: undefined }, 'No forecast yet: there is too little history. It takes three finished tasks.'],
])('the morning with %j', ([pace, text]) => {
  expect(forecastText(forecast(rows({ tasks: THREE, pace }), now), now)).toBe(text);
});
