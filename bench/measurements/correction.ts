import { amount, atMost, median } from '../figures.ts';
import { until } from '../meters.ts';

/** From the start of the command to the resumed agent's own first moment, so the stop of the old one is included. */
export async function* correction({ world, quick }) {
  const app = world.instance({ script: [{ steps: [{ say: 'At work {{call}}.' }, { hang: 'tool' }] }] });
  app.queue();
  await world.supervise();
  const times = [];
  for (let call = 1; call <= (quick ? 2 : 5); call++) {
    await until(() => app.log.includes(`At work ${call}.`));
    const sentAt = Date.now();
    await world.succeed('reply', '1', `Change number ${call}`);
    await until(() => app.agent.calls().length > call);
    times.push((app.agent.calls()[call].startedAt - sentAt) / 1000);
  }
  const detail = `worst of ${times.length}; median ${amount(median(times), 's')}`;
  yield atMost(2, 's', '`ccloop reply` to the resumed agent’s start', Math.max(...times), detail);
}
