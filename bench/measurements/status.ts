import { amount, atMost } from '../figures.ts';
import { addInstances, superviseInstances } from '../many-instances.ts';
import { BARE_NODE, CLI, race } from '../meters.ts';
import { PM2, startPm2 } from '../pm2.ts';

/** Ten instances with three issues each, beside pm2 with ten sleeping apps. */
export async function* status({ world, quick }) {
  const repos = addInstances(world, 10);
  for (const repo of repos) for (let n = 0; n < 3; n++) repo.open({ labels: ['ai-stuck'] });
  await superviseInstances(world, repos);
  const pm2 = await startPm2(world);
  await pm2.run('start', '/bin/sleep', '--interpreter', 'none', '--instances', '10', '--', '600');

  const [node, ours, theirs] = await race([BARE_NODE, [CLI, 'status'], [PM2, 'ls']], pm2.env, quick ? 5 : 21);
  const peer = `pm2 ls ${amount(theirs, 'ms')}, ${amount(theirs / node, '× Node')}`;
  yield atMost(3, '× Node', 'ccloop status', ours / node, `${amount(ours, 'ms')}; Node ${amount(node, 'ms')}; ${peer}`);
}
