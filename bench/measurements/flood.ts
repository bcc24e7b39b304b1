import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { connect } from '../../src/supervisor/client.ts';
import { shellWord } from '../../src/text/shell-word.ts';
import { amount, atMost } from '../figures.ts';
import { peakMb, until } from '../meters.ts';

const FLOOD = fileURLToPath(new URL('../programs/flood.cjs', import.meta.url));
const SHAPES = ['one line', 'one message', 'many messages', 'plain text'];

export async function* flood({ world, quick }) {
  const [little, much] = quick ? [20, 60] : [20, 200];
  for (const shape of SHAPES) {
    const [small, large] = [await watch(world, shape, little), await watch(world, shape, much)];
    const sizes = `${amount(large.mb, 'MB')} and ${amount(small.mb, 'MB')}`;
    yield atMost(1.5, '×', `Memory, ${much} MB against ${little}: ${shape}`, large.mb / small.mb, sizes);
    yield atMost(250, 'ms', '  its slowest answer on the socket', large.slowest, `of ${large.answers}`);
  }
}

/** From before the agent starts until its run has ended. */
async function watch(world, shape, megabytes) {
  const machine = world.machine(`${shape.replace(' ', '-')}-${megabytes}`);
  const settings = {
    AGENT_KIND: shape === 'plain text' ? 'command' : 'claude',
    CLAUDE_CMD: [process.execPath, FLOOD, shape, String(megabytes)].map(shellWord).join(' '),
    MAX_ATTEMPTS: 1,
  };
  const app = machine.instance({ repo: `acme/${machine.name}`, settings });
  app.queue();
  const supervisor = await machine.supervise();
  const client = await connect(machine.env);
  const times = [];
  await until(async () => {
    const start = performance.now();
    await client.call('snapshot', {});
    times.push(performance.now() - start);
    return app.runs[0]?.phase === 'done';
  }, 20);
  const mb = peakMb(supervisor.pid);
  client.close();
  await supervisor.kill();
  const { ending } = app.runs[0];
  if (ending.kind !== 'completed') throw new Error(`The result after ${shape} was lost: ${ending.detail}`);
  rmSync(app.stateDir, { recursive: true });
  return { mb, slowest: Math.max(...times), answers: times.length };
}
