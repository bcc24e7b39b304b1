import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { amount, atMost } from '../figures.ts';
import { addInstances, superviseInstances } from '../many-instances.ts';
import { cpuMeter, residentMb } from '../meters.ts';
import { startPm2 } from '../pm2.ts';
import { releaseMachine } from '../release.ts';

const POLL_SECONDS = 15;
/** GitHub's secondary limit for one route. */
const MOST_REQUESTS_A_MINUTE = 900;

export async function* idle({ world, quick }) {
  const node = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1e6)'], { env: world.env, stdio: 'ignore' });
  const pm2 = await startPm2(world);

  const times = quick ? { settle: 5, watch: 15 } : { settle: 30, watch: 45 };
  const few = await watchInstances(world, 100, times);
  const nodeMb = residentMb(node.pid);
  const ticks = (few.count * few.seconds) / POLL_SECONDS;
  const polls = `${few.total} requests in ${few.seconds} s, of which ${few.notModified} were answered 304`;
  yield atMost(0, '', 'Requests that use quota, 100 idle repositories', few.charged, polls);
  yield atMost(1, '', 'Requests a repository a tick', Number((few.total / ticks).toFixed(1)));
  const peer = `pm2's empty daemon ${amount(residentMb(pm2.pid) / nodeMb, '× Node')}`;
  const sizes = `${amount(few.mb, 'MB')}; Node ${amount(nodeMb, 'MB')}; ${peer}`;
  yield atMost(2.5, '× Node', 'Memory, 100 idle instances', few.mb / nodeMb, sizes);
  // A share of a core depends on the machine, so the guard is set against the release.
  const release = await watchInstances(releaseMachine(world), 100, times);
  const shares = `${amount(few.cpu, '%')}; the release ${amount(release.cpu, '%')}`;
  yield atMost(1.25, '× release', 'CPU, 100 idle instances', few.cpu / release.cpu, shares);

  // Any stretch as long as the slowed interval holds one tick of every instance.
  const [count, watch] = quick ? [300, 23] : [1000, 75];
  const many = await watchInstances(world.machine('b'), count, { settle: quick ? 5 : 15, watch });
  const growth = count / few.count;
  yield atMost(growth, '×', `Memory, ${count} idle instances against 100`, many.mb / few.mb, amount(many.mb, 'MB'));
  const detail = `${amount(many.cpu, '%')}; all had ticked ${amount(many.startUp, 's')} after the start`;
  yield atMost(growth, '×', `CPU, ${count} idle instances against 100`, many.cpu / few.cpu, detail);
  const rate = (many.total * 60) / many.seconds;
  const quota = `${many.charged} used quota`;
  yield atMost(MOST_REQUESTS_A_MINUTE, '', `Requests a minute, ${count} idle instances`, rate, quota);
}

/** Each repository has an issue that waits for a person, as an idle one usually does. */
async function watchInstances(machine, count, { settle, watch }) {
  const repos = addInstances(machine, count);
  for (const repo of repos) if (repo.issues.length === 0) repo.open({ labels: ['ai-stuck'] });
  const start = performance.now();
  const supervisor = await superviseInstances(machine, repos);
  const startUp = (performance.now() - start) / 1000;
  await sleep(settle * 1000);

  const [cpu, from] = [cpuMeter(supervisor.pid), machine.github.requests.length];
  await sleep(watch * 1000);
  const seen = { cpu: cpu(), mb: residentMb(supervisor.pid), ...machine.github.tally(from) };
  await supervisor.kill();
  if (seen.total < count / 2) throw new Error(`The supervisor hardly polled:\n${supervisor.output}`);
  return { ...seen, count, startUp, seconds: watch };
}
