import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { manyTasks } from '../../test/tui/made-up-rows.ts';
import { startMadeUpSupervisor } from '../../test/tui/made-up-supervisor.ts';
import { amount, atMost, median, percentile } from '../figures.ts';
import { BARE_NODE, CLI, cpuMeter, race, residentMb, until } from '../meters.ts';
import { TimedTerminal } from '../timed-terminal.ts';

const HEAP_PROBE = ['--expose-gc', '--require', fileURLToPath(new URL('../programs/heap-probe.cjs', import.meta.url))];

/** 10,000 issues: first at rest, then with 10,000 log lines a second, all of them for the issue on the screen. */
export async function* consoleUnderLoad({ world, quick }) {
  const [node] = await race([BARE_NODE], world.env, 11);
  const supervisor = await startMadeUpSupervisor(world.env, { rows: { tasks: manyTasks(10_000) } });
  try {
    const terminal = new TimedTerminal(world);
    await terminal.open([...HEAP_PROBE, CLI, 'ui'], 'ROW<0>');
    yield* atRest(terminal, quick ? 3 : 10);

    const flooded = { task: '1' };
    supervisor.flood(10_000, flooded);
    yield* underFlood(terminal, world, quick ? 12 : 120);
    const keys = await pressKeys(terminal, flooded, quick ? 20 : 100);
    const p95 = percentile(keys, 0.95);
    const detail = `${amount(p95, 'ms')}; median ${amount(median(keys), 'ms')}; Node ${amount(node, 'ms')}`;
    yield atMost(1, '× Node', 'Key to paint under the flood, p95', p95 / node, detail);
  } finally {
    await supervisor.stop();
  }
}

async function* underFlood(terminal, world, seconds) {
  const { pid } = terminal;
  const cpu = cpuMeter(pid);
  // The first sixth of the time fills the log's buffer.
  await sleep((seconds * 1000) / 6);
  const early = await liveHeapMb(pid, world);
  await sleep((seconds * 5000) / 6);
  const used = cpu();
  if (!/line \d+ /.test(terminal.screen)) throw new Error(`The flood is not on the screen:\n${terminal.screen}`);
  const late = await liveHeapMb(pid, world);

  yield atMost(10, '%', 'CPU with 10,000 issues and 10,000 lines a second', used);
  const detail = `${amount(early, 'MB')} to ${amount(late, 'MB')}; resident ${amount(residentMb(pid), 'MB')}`;
  yield atMost(1.1, '×', `Live heap after ${seconds} s, against after ${seconds / 6} s`, late / early, detail);
}

/** The flood follows the selection, so that no key lands on a quiet issue. */
async function pressKeys(terminal, flooded, count) {
  const times = [];
  for (let row = 1; row <= count; row++) {
    flooded.task = `${row + 1}`;
    times.push(await terminal.press('j', `api #${row + 1} `));
    await sleep(70 + ((row * 37) % 60));
  }
  return times;
}

async function* atRest(terminal, seconds) {
  // V8 collects the garbage of start-up a few times in the first half minute.
  await sleep(seconds * 3000);
  const [cpu, before] = [cpuMeter(terminal.pid), terminal.bytes];
  await sleep(seconds * 1000);
  const used = cpu();
  const detail = `${amount(used, '%')} over ${seconds} s; wrote ${terminal.bytes - before} bytes`;
  yield atMost(0, '%', 'CPU at rest, to the nearest percent', Math.round(used), detail);
}

async function liveHeapMb(pid, { home }) {
  const path = join(home, 'heap');
  writeFileSync(path, '');
  process.kill(pid, 'SIGUSR2');
  await until(() => readFileSync(path, 'utf8') !== '');
  return readFileSync(path, 'utf8') / 2 ** 20;
}
