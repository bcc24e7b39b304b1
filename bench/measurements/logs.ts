import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { shellWord } from '../../src/text/shell-word.ts';
import { amount, atMost, median, percentile } from '../figures.ts';
import { CLI, until } from '../meters.ts';
import { PM2, startPm2 } from '../pm2.ts';

const TALKER = fileURLToPath(new URL('../programs/talker.cjs', import.meta.url));
const WARM_UP_LINES = 20;

/** The same program talks under ccloop and under pm2, over the same seconds. */
export async function* logs({ world, quick }) {
  const agent = { AGENT_KIND: 'command', CLAUDE_CMD: [process.execPath, TALKER].map(shellWord).join(' ') };
  world.instance({ settings: { ...agent, POLL_INTERVAL_SECONDS: 15 } }).queue();
  await world.supervise();
  const pm2 = await startPm2(world);
  await pm2.run('start', TALKER);

  const followers = [lagsOf([CLI, 'logs', '-f'], world.env), lagsOf([PM2, 'logs'], pm2.env)];
  const lines = quick ? 30 : 100;
  await until(() => followers.every((lags) => lags.length >= WARM_UP_LINES + lines), 500);

  const [ours, theirs] = followers.map((lags) => lags.slice(-lines));
  const slowest = (lags) => amount(percentile(lags, 0.95), 'ms');
  const detail = `${amount(median(ours), 'ms')}, pm2 ${amount(median(theirs), 'ms')}; p95 ${slowest(ours)}, pm2 ${slowest(theirs)}`;
  yield atMost(1.56, '× pm2', "Agent's line to ccloop logs -f, median", median(ours) / median(theirs), detail);
}

/** A list that grows by the age, in ms, of each line that the command prints. */
function lagsOf(args, env) {
  const lags = [];
  const { stdout } = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  createInterface(stdout).on('line', (line) => {
    const saidAt = /said at (\d+) ns/.exec(line)?.[1];
    if (saidAt) lags.push(Number(process.hrtime.bigint() - BigInt(saidAt)) / 1e6);
  });
  return lags;
}
