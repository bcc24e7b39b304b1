import { amount, atMost, median } from '../figures.ts';
import { until } from '../meters.ts';

/** Four instances with work share one account. Both times are the agent's own, so they include its start as Node. */
export async function* handOff({ world, quick }) {
  world.agent.script([{ steps: [{ sleep: 500 }, { commit: 'a.txt' }] }]);
  const issues = ['api', 'web', 'docs', 'jobs'].flatMap((name) => {
    const instance = world.instance({ name, settings: { POLL_INTERVAL_SECONDS: 15 } });
    return Array.from({ length: quick ? 2 : 4 }, () => instance.queue());
  });
  await world.supervise();
  await until(() => issues.every((issue) => issue.state === 'ai-review'));

  const calls = world.agent.calls();
  const gaps = calls.slice(1).map((call, index) => (call.startedAt - calls[index].endedAt) / 1000);
  const detail = `of ${gaps.length}, polling every 15 s; longest ${amount(Math.max(...gaps), 's')}`;
  yield atMost(0.5, 's', "One run's exit to the next one's start, median", median(gaps), detail);
}
