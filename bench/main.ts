// npm run bench [-- [--quick] NAME…]: the built product against its targets. Exits 1 if one is missed.
import { cpus, loadavg, totalmem, type } from 'node:os';
import { parseArgs } from 'node:util';
import { startWorld } from '../test/support/world.ts';
import { lineOf } from './figures.ts';
import { board } from './measurements/board.ts';
import { busy } from './measurements/busy.ts';
import { consoleUnderLoad } from './measurements/console.ts';
import { correction } from './measurements/correction.ts';
import { crowds } from './measurements/crowds.ts';
import { firstFrame } from './measurements/first-frame.ts';
import { flood } from './measurements/flood.ts';
import { handOff } from './measurements/hand-off.ts';
import { history } from './measurements/history.ts';
import { idle } from './measurements/idle.ts';
import { label } from './measurements/label.ts';
import { logs } from './measurements/logs.ts';
import { requests } from './measurements/requests.ts';
import { sandbox } from './measurements/sandbox.ts';
import { status } from './measurements/status.ts';
import { trialMerge } from './measurements/trial-merge.ts';
import { week } from './measurements/week.ts';

/** Each takes `{world, quick}`, and yields its figures. */
const MEASUREMENTS = {
  requests,
  label,
  'hand-off': handOff,
  correction,
  busy,
  crowds,
  history,
  flood,
  sandbox,
  status,
  logs,
  board,
  'trial-merge': trialMerge,
  'first-frame': firstFrame,
  console: consoleUnderLoad,
  idle,
  week,
};

const { values, positionals } = parseArgs({ allowPositionals: true, strict: false });
const { quick = false, ...unknown } = values;
const unrecognised = [...Object.keys(unknown), ...positionals.filter((name) => !Object.hasOwn(MEASUREMENTS, name))];
if (unrecognised.length > 0) refuse(`Usage: npm run bench -- [--quick] [${Object.keys(MEASUREMENTS).join('|')}]…`);
if (process.platform !== 'linux') refuse('The benchmarks read CPU time and memory from /proc, so they need Linux.');

const hardware = `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB`;
console.log(`${hardware}, ${type()}, Node ${process.version}, load ${loadavg()[0].toFixed(2)}`);
if (quick) console.log('--quick: fewer instances, tasks and seconds than the targets are set for.');

const figures = [];
for (const name of positionals.length > 0 ? positionals : Object.keys(MEASUREMENTS)) {
  console.log(`\n${name}`);
  await inFreshWorld(async (world) => {
    for await (const figure of MEASUREMENTS[name]({ world, quick })) {
      figures.push(figure);
      console.log(lineOf(figure));
    }
  }).catch((error) => {
    console.log(`  FAILED  ${error.stack}`);
    process.exitCode = 1;
  });
}
const met = figures.filter((figure) => figure.met).length;
console.log(`\n${met} of ${figures.length} met, in ${Math.round(process.uptime())} s; load ${loadavg()[0].toFixed(2)}`);
if (met < figures.length) process.exitCode = 1;

/** A world's environment is built from nothing, so NODE_EXTRA_CA_CERTS slows none of its processes. */
async function inFreshWorld(measure) {
  const world = await startWorld();
  const interrupted = () => world.close().finally(() => process.exit(130));
  process.once('SIGINT', interrupted);
  try {
    await measure(world);
  } finally {
    process.off('SIGINT', interrupted);
    await world.close();
  }
}

function refuse(message) {
  console.error(message);
  process.exit(2);
}
