import { amount, atMost } from '../figures.ts';
import { until } from '../meters.ts';

const POLL_SECONDS = 3;

/** The worst case: the label comes just after a poll has been answered. */
export async function* label({ world, quick }) {
  const script = [{ steps: [{ commit: 'a.txt' }] }];
  const app = world.instance({ script, settings: { POLL_INTERVAL_SECONDS: POLL_SECONDS } });
  await world.supervise();

  const delays = [];
  while (delays.length < (quick ? 1 : 3)) {
    const from = world.github.requests.length;
    await until(() => world.github.tally(from).notModified > 0, 2);
    const labelledAt = Date.now();
    const issue = app.queue();
    await until(() => issue.state === 'ai-review');
    delays.push((app.agent.calls().at(-1).startedAt - labelledAt) / 1000);
    await until(() => Date.now() - Date.parse(app.runs.at(-1).endedAt) > 1000);
  }
  const detail = `worst of ${delays.length}, polling every ${amount(POLL_SECONDS, 's')}`;
  yield atMost(POLL_SECONDS + 1, 's', 'Label to agent start', Math.max(...delays), detail);
}
