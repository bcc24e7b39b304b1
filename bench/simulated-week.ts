// A week of three subscriptions, in simulated time. The subscriptions and the tasks are made up here; what ccloop learns
// of them, which account it takes, and what it forecasts come from its own rules.

import { reservedUntil } from '../src/accounts/allowance.ts';
import { afterRun, HEALTHY, restsUntil } from '../src/accounts/health.ts';
import { forecast } from '../src/forecast/forecast.ts';
import { perTask } from '../src/forecast/per-task.ts';
import { DAY, HOUR, isoTime, MINUTE } from '../src/text/time.ts';
import { NO_SPEND } from '../src/workflow/agent-result.ts';
import { seeded } from '../test/support/seeded.ts';

export const RESERVE = 20;
const FIRST_EVENING = new Date(2026, 0, 5, 20).getTime();
const WEEK = 7 * DAY;
const MAX_PARALLEL = 1;
/** A task takes 10 to 40 minutes, and as much of each window as these minutes of all that the window holds. */
const MINUTES = { least: 10, most: 40, fiveHour: 250, weekly: 1500 };

/** What the provider knows. A five-hour window opens with its first use, and a week resets at a fixed time. */
class Subscription {
  health = HEALTHY;
  fiveHour = { used: 0, endsAt: 0 };

  constructor(name, weekEndsAt, usedOfWeek) {
    this.name = name;
    this.weekly = { used: usedOfWeek, endsAt: weekEndsAt };
    // As after the run of a week before, so ccloop is not new to it.
    this.health = { ...HEALTHY, windows: { weekly: this.#reported('weekly') } };
  }

  /** Works for as many of the minutes as the windows allow, and gives the agent's result. */
  work(minutes, now) {
    if (now >= this.fiveHour.endsAt) this.fiveHour = { used: 0, endsAt: now + 5 * HOUR };
    if (now >= this.weekly.endsAt) this.weekly = { used: 0, endsAt: this.weekly.endsAt + WEEK };
    const names = ['fiveHour', 'weekly'];
    const wasPastReserve = names.some((name) => this[name].used >= 1 - RESERVE / 100);
    const worked = Math.min(minutes, ...names.map((name) => (1 - this[name].used) * MINUTES[name]));
    for (const name of names) this[name].used += worked / MINUTES[name];
    const spent = worked < minutes && names.findLast((name) => this[name].used > 1 - 1e-9);
    const result = {
      ...(spent ? { kind: 'usage-limit', resetsAt: isoTime(this[spent].endsAt) } : { kind: 'completed' }),
      windows: { fiveHour: this.#reported('fiveHour'), weekly: this.#reported('weekly') },
      spend: NO_SPEND,
    };
    return { worked, result, wasPastReserve };
  }

  #reported(name) {
    return { used: this[name].used, resetsAt: isoTime(this[name].endsAt) };
  }
}

/** `choose` takes the accounts that may be used, in the order of the settings. */
export function simulateWeek({ seed, choose, reserve, tasksAnEvening }) {
  const random = seeded(seed);
  const offset = random() * WEEK;
  const places = [0, 1, 2].map((place) => ({ place, key: random() })).sort((a, b) => a.key - b.key);
  const accounts = places.map(({ place }, index) => {
    const left = (offset + (place * WEEK) / 3) % WEEK;
    return new Subscription(`account-${index}`, FIRST_EVENING + left, 0.6 * random() * (1 - left / WEEK));
  });
  const allowance = (account) => ({ account, windows: account.health.windows, reserve });
  const restOf = (account, now) => restsUntil(account.health, now) ?? reservedUntil(allowance(account), now);
  const figures = { finished: 0, pastReserve: 0, startErrors: [], morningErrors: [] };
  const [queue, runs, forecasts, ends] = [[], [], [], new Map()];
  let live = [];

  for (let now = FIRST_EVENING; now < FIRST_EVENING + WEEK; now += MINUTE) {
    for (const { task, account, result, startedAt } of live.filter(({ endsAt }) => endsAt <= now)) {
      account.health = afterRun(account.health, { id: `${runs.length}`, instance: 'app', worker: 'a' }, result, now);
      const cause = task.minutes > 0 ? 'postponed' : 'delivered';
      runs.push({ task, role: 'author', agent: {}, outcome: { cause }, startedAt, endedAt: isoTime(now) });
      if (task.minutes > 0) queue.unshift(task);
      else ends.set(task.id, now);
    }
    live = live.filter(({ endsAt }) => endsAt > now);

    if ((now - FIRST_EVENING) % DAY === 0) {
      for (let count = 0; count < tasksAnEvening; count++)
        queue.push({ id: `${now}-${count}`, minutes: MINUTES.least + random() * (MINUTES.most - MINUTES.least) });
      forecasts.push({ queued: [...queue], ...forecast(rowsAt(now), now) });
    }

    while (queue.length > 0 && live.length < MAX_PARALLEL) {
      const free = accounts.filter((account) => !restOf(account, now) && !live.some((run) => run.account === account));
      if (free.length === 0) break;
      const [{ account }, task] = [choose(free.map(allowance), now), queue.shift()];
      const { worked, result, wasPastReserve } = account.work(task.minutes, now);
      task.minutes -= worked;
      task.startedAt ??= now;
      figures.pastReserve += Number(wasPastReserve);
      live.push({ task, account, result, startedAt: isoTime(now), endsAt: now + Math.max(1, worked) * MINUTE });
    }
  }

  function rowsAt(now) {
    const names = accounts.map(({ name }) => name);
    const pace = {
      perTask: perTask(runs.slice(-40)),
      accounts: names,
      leased: true,
      maxParallel: MAX_PARALLEL,
      maxRuns: 4,
    };
    return {
      instances: [{ name: 'app', health: 'ok', spentTodayUsd: 0, pace }],
      accounts: accounts.map((account) => {
        const [rest, run] = [restOf(account, now), live.find((each) => each.account === account)];
        const {
          name,
          health: { windows, perRun },
        } = account;
        const holder = run && { instance: 'app', since: run.startedAt };
        return {
          name,
          windows,
          perRun,
          reserve,
          holder,
          restUntil: rest && isoTime(rest),
          waiting: [],
          spentTodayUsd: 0,
        };
      }),
      tasks: [
        ...live.map(({ task: { id }, startedAt }) => ({ instance: 'app', id, run: id, since: startedAt })),
        ...queue.map(({ id }, index) => ({ instance: 'app', id, state: 'todo', place: index + 1 })),
      ],
    };
  }

  for (const { queued, tasks, morning } of forecasts.filter(({ hasHistory }) => hasHistory)) {
    for (const [index, { startsAt }] of tasks.entries()) {
      const { startedAt } = queued[index];
      if (startsAt && startedAt) figures.startErrors.push(Math.abs(Date.parse(startsAt) - startedAt) / MINUTE);
    }
    const done = queued.filter(({ id }) => ends.get(id) <= Date.parse(morning)).length;
    figures.morningErrors.push(Math.abs(done - tasks.filter(({ endsAt }) => endsAt <= morning).length));
  }
  return { ...figures, finished: ends.size };
}
