import { inSpendingOrder } from '../../src/accounts/allowance.ts';
import { atMost, median, percentile } from '../figures.ts';
import { RESERVE, simulateWeek } from '../simulated-week.ts';

/** The plan against taking the first free account. Both keep the reserve, or they would not spend the same allowance. */
export function* week({ quick }) {
  // Thirty a night just fit into what the reserves leave. Forty do not.
  for (const tasksAnEvening of [30, 40]) yield* compare(tasksAnEvening, quick);
}

function* compare(tasksAnEvening, quick) {
  const seeds = Array.from({ length: quick ? 10 : 100 }, (_, index) => index + 1);
  const weeks = (choose, reserve) => seeds.map((seed) => simulateWeek({ seed, choose, reserve, tasksAnEvening }));
  const sum = (all, figure) => all.reduce((total, each) => total + each[figure], 0);
  const plan = weeks((free, now) => inSpendingOrder(free, now)[0], RESERVE);
  const [firstFree, unreserved] = [RESERVE, 0].map((reserve) => weeks(([first]) => first, reserve));

  const [finished, baseline] = [sum(plan, 'finished'), sum(firstFree, 'finished')];
  const gains = plan.map((each, index) => each.finished - firstFree[index].finished);
  yield {
    what: `Tasks finished in ${seeds.length} weeks, of ${tasksAnEvening} a night`,
    measured: `${finished}`,
    target: `> ${baseline}`,
    met: finished > baseline,
    detail: `the first free account; more in ${gains.filter((gain) => gain > 0).length} weeks, fewer in ${gains.filter((gain) => gain < 0).length}`,
  };
  const without = `with no reserve, the first free account starts ${sum(unreserved, 'pastReserve')} and finishes ${sum(unreserved, 'finished')}`;
  yield atMost(0, '', `Runs started past a reserve of ${RESERVE}%`, sum(plan, 'pastReserve'), without);

  const [starts, mornings] = ['startErrors', 'morningErrors'].map((figure) => plan.flatMap((each) => each[figure]));
  yield atMost(
    60,
    'min',
    "Forecast of a task's start, median error",
    median(starts),
    `${starts.length} forecasts; p90 ${Math.round(percentile(starts, 0.9))} min`,
  );
  yield atMost(
    3,
    'tasks',
    'Forecast of the morning, median error',
    median(mornings),
    `${mornings.length} evenings; p90 ${percentile(mornings, 0.9)}`,
  );
}
