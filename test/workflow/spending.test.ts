import { expect, test } from 'vitest';
import { inSpendingOrder, reservedUntil } from '../../src/accounts/allowance.ts';
import { afterRun, HEALTHY, resumed, unavailableReason } from '../../src/accounts/health.ts';
import { withChoice } from '../../src/config/agent-config.ts';
import { forecast } from '../../src/forecast/forecast.ts';
import { forecastText } from '../../src/forecast/text.ts';
import { DAY, HOUR, isoTime, MINUTE } from '../../src/text/time.ts';
import { NO_SPEND } from '../../src/workflow/agent-result.ts';
import { blamingChoice, choiceProblem } from '../../src/workflow/model-choice.ts';
import { ineligibility } from '../../src/workflow/reviewers.ts';
import { opensAt } from '../../src/workflow/work-hours.ts';

const at = (hours, minutes = 0) => new Date(2026, 0, 5, hours, minutes).getTime();
const now = at(20);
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

test.for([
  ['22:00-07:00', at(21, 59), at(22)],
  ['22:00-07:00', at(22), undefined],
  ['22:00-07:00', at(6, 59), undefined],
  ['22:00-07:00', at(7), at(22)],
  ['09:00-17:00', at(12), undefined],
  ['09:00-17:00', at(17), at(33)],
  [undefined, at(3), undefined],
])('WORK_HOURS=%s at %i', ([hours, time, opens]) => expect(opensAt(hours, time)).toBe(opens));

test.for([
  [{ model: 'opus[1m]', effort: 'xhigh' }, false],
  [{ model: 'us.anthropic/claude-opus-5:0' }, false],
  [{ model: '--help' }, true],
  [{ model: '' }, true],
  [{ model: 'two words' }, true],
  [{ effort: 'hihg' }, true],
])('%j is wrong: %s', ([choice, isWrong]) => expect(choiceProblem(choice) !== undefined).toBe(isWrong));

test.for([
  [{ model: 'opsu' }, 'unknown-model', '', 'wrong-choice'],
  [{ model: 'mine' }, 'login-lost', "403: no access to 'mine'.", 'wrong-choice'],
  [{ effort: 'max' }, 'bad-command', "unknown option '--effort'", 'wrong-choice'],
  [{ model: 'opus', effort: 'max' }, 'login-lost', 'Please run /login', 'login-lost'],
  [{ model: 'opus' }, 'usage-limit', 'the limit of opus', 'usage-limit'],
  [{}, 'unknown-model', '', 'unknown-model'],
])('with %j, %s (%s) counts as %s', ([choice, kind, detail, counted]) => {
  expect(blamingChoice(choice, result(kind, { detail })).kind).toBe(counted);
});

test("a task's model wins over one in AGENT_ARGS", () => {
  const author = { model: 'haiku', extraArgs: ['--model', 'sonnet', '--effort=low', '-v'] };
  expect(withChoice(author, { model: 'opus' })).toMatchObject({ model: 'opus', extraArgs: ['--effort=low', '-v'] });
  expect(withChoice(author, {})).toMatchObject(author);
});

test.for([
  [[], false],
  [['gpt-6'], true],
  [['gpt-6', 'claude-opus-5'], false],
])('a Claude reviewer of L3 work by %j, whose settings say sonnet, is independent: %s', ([ran, independent]) => {
  const [author, reviewer] = ['a', 'b'].map((name) => ({ name, model: 'sonnet', level: 'L4' }));
  expect(ineligibility(author, reviewer, 'L3', ran) === undefined).toBe(independent);
});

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
