import { connect } from '../../src/supervisor/client.ts';
import { addPastRuns } from '../../test/support/past-runs.ts';
import { amount, atMost, median } from '../figures.ts';
import { CLI, runNode, until } from '../meters.ts';

const FEW = 500;

/** Two machines that differ only in how far back their runs go. They take turns, so that a busy moment costs both alike. */
export async function* history({ world, quick }) {
  const many = quick ? 5000 : 50_000;
  const apps = [];
  let indexing = 0;
  for (const count of [FEW, many]) {
    const script = [{ steps: [{ commit: 'a.txt' }] }];
    const app = world.machine(`with-${count}`).instance({ repo: `acme/with-${count}`, script });
    app.queue();
    await app.tick();
    addPastRuns(app.stateDir, app.runs[0], count - 1);
    indexing = await timed(() => app.tick());
    apps.push(app);
  }

  const rounds = [[], []];
  for (let round = 0; round < (quick ? 3 : 7); round++) {
    for (const [index, app] of apps.entries()) rounds[index].push(await timesOf(app));
  }
  for (const what of Object.keys(rounds[0][0])) {
    const [small, large] = rounds.map((times) => median(times.map((one) => one[what])));
    const first = what === 'A tick' ? `; the one that built the index ${amount(indexing / 1000, 's')}` : '';
    const detail = `${amount(large, 'ms')} and ${amount(small, 'ms')}${first}`;
    yield atMost(1.5, '×', `${what}, ${many} runs against ${FEW}`, large / small, detail);
  }
}

async function timesOf({ machine, name }) {
  const tick = await timed(() => runNode([CLI, 'tick', name], machine.env));
  const runs = await timed(() => runNode([CLI, 'runs', '-n', '5'], machine.env));
  let [supervisor, client] = [];
  const start = await timed(async () => {
    supervisor = await machine.supervise();
    client = await connect(machine.env);
    await until(async () => (await client.call('snapshot', {})).instances[0]?.health === 'ok', 10);
  });
  const detail = await timed(() => client.call('detail', { instance: name, id: '1' }));
  client.close();
  await supervisor.kill();
  return { 'A tick': tick, "The supervisor's start": start, 'runs -n 5': runs, 'The first detail': detail };
}

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
