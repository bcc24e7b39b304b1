import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { processTable } from '../../src/processes/process-table.ts';
import { spawnRunner, stopRunner } from '../../src/runner/runner.ts';
import { watchCommand } from '../../src/runner/watch.ts';
import { Sandbox } from '../../src/sandbox/sandbox.ts';
import { hasSandbox } from '../../test/support/needs.ts';
import { amount, atMost, median } from '../figures.ts';
import { BARE_NODE, race, residentMb, until } from '../meters.ts';

const WORKER = fileURLToPath(new URL('../programs/worker.cjs', import.meta.url));
const CLOCK = ['date', '+%s.%N'];
const DOWNLOAD_MB = 100;

/** All that lies between ccloop and an agent, against the program started bare: the table of paths, the runner, its proxy and bubblewrap. */
export async function* sandbox({ world, quick }) {
  if (!hasSandbox()) throw new Error('This needs a working bubblewrap.');
  const server = createServer((_, answer) => answer.end(Buffer.alloc(DOWNLOAD_MB * 2 ** 20)));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = server.address();
  const start = starter(world, port);

  const [nodes, bare, confined] = [[], [], []];
  while (nodes.length < (quick ? 5 : 21)) {
    nodes.push(...(await race([BARE_NODE], world.env, 1)));
    bare.push(
      await msToStart(async () => (await promisify(execFile)(CLOCK[0], CLOCK.slice(1), { env: world.env })).stdout),
    );
    confined.push(
      await msToStart(async () => (await watchCommand((await start(CLOCK)).dir, { stopRequested() {} })).output),
    );
  }
  const [node, added] = [median(nodes), median(confined) - median(bare)];
  const detail = `${amount(median(confined), 'ms')}, bare ${amount(median(bare), 'ms')}; Node ${amount(node, 'ms')}`;
  yield atMost(5, '× Node', "Added to a run's start", added / node, detail);

  const { dir, pid } = await start([process.execPath, WORKER, `http://127.0.0.1:${port}/`]);
  try {
    await until(() => readFileSync(join(dir, 'stream'), 'utf8').endsWith('worked\n'));
    // The runner reads the stream a little later.
    await sleep(2000);
    const workers = processTable
      .scan()
      .filter((each) => each.commandLine().startsWith(`${process.execPath} ${WORKER}`));
    const extra = familyOf(pid).filter((each) => !workers.some((worker) => worker.pid === each));
    const sum = (mbOf) => extra.reduce((total, each) => total + mbOf(each), 0);
    const sizes = `${extra.length} processes, after a download of ${DOWNLOAD_MB} MB and 5 MB of stream; peak ${amount(sum(peakMb), 'MB')}`;
    yield atMost(60, 'MB', "Added to a run's resident memory", sum(residentMb), sizes);
  } finally {
    await stopRunner(dir);
  }
}

/** Starts a program as an agent is started, with one port forwarded. */
function starter(world, port) {
  const { stateDir, workdir } = world.instance();
  const { env } = world;
  const settings = { isOn: true, read: [WORKER], write: [], ports: [port], network: 'proxy', hosts: [] };
  const sandbox = new Sandbox({ ...settings, stateDir, workdir, hidden: () => [world.ccloopHome], env });
  const access = { write: [world.shared], read: [], online: true, privateDir: join(stateDir, 'private') };
  let runs = 0;
  return async (argv) => {
    const dir = join(stateDir, 'runners', String(runs++));
    const confined = sandbox.confine({ argv, cwd: world.shared, env }, access);
    const runner = await spawnRunner(dir, { ...confined, limits: { timeoutMs: 1e6, stallMs: 1e6, agent: 'claude' } });
    runner.start();
    return { dir, pid: runner.identity.pid };
  };
}

/** From now to the time that the program prints. */
async function msToStart(run) {
  const now = Date.now();
  const printed = await run();
  if (!(Number(printed) > 0)) throw new Error(`It printed no time: ${printed}`);
  return Number(printed) * 1000 - now;
}

function familyOf(pid) {
  const children = processTable.scan().filter(({ parent }) => parent === pid);
  return [pid, ...children.flatMap((child) => familyOf(child.pid))];
}

function peakMb(pid) {
  return /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024;
}
