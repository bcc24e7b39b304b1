import { amount, atLeast, atMost, median } from '../figures.ts';
import { until } from '../meters.ts';
import { releaseMachine } from '../release.ts';

/** How much of their time accounts lose to setup commands. An account is busy from its agent's own start to its own end. */
export async function* busy({ world, quick }) {
  const size = quick
    ? { accounts: 3, issues: 9, setup: 4, agent: 12 }
    : { accounts: 8, issues: 40, setup: 10, agent: 30 };
  const ours = await busyAccounts(world, size);
  const now = await addedBySetup((name) => world.machine(name), quick ? 3 : 6);
  // The release mostly sleeps, so its two trials can share the time.
  const [theirs, then] = await Promise.all([
    agentSpans(releaseMachine(world), size, ([first]) => first?.endedAt).then(mostAtOnce),
    addedBySetup((name) => releaseMachine(world, `release-${name}`), 3),
  ]);
  const detail = `${ours.most} at once; the release ${theirs} at once`;
  yield atLeast(95, '%', `${size.accounts} accounts busy, with a ${size.setup} s setup`, ours.share, detail);
  const gaps = `to ${amount(now.plain, 's')}; the release adds ${amount(then.more, 's')} to ${amount(then.plain, 's')}`;
  yield atMost(0.3, 's', 'What a 3 s setup adds to the gap between runs', now.more, gaps);
}

/** The share is of the time from the last account's first run until the queue is empty. */
async function busyAccounts(machine, size) {
  const spans = await agentSpans(machine, size, (calls) => calls.length >= size.issues);
  const [[from], [to]] = [spans[size.accounts - 1], spans[size.issues - 1]];
  const busyMs = spans.map(([start, end]) => Math.max(0, Math.min(end, to) - Math.max(start, from)));
  return {
    share: (100 * busyMs.reduce((sum, ms) => sum + ms)) / (size.accounts * (to - from)),
    most: mostAtOnce(spans),
  };
}

function mostAtOnce(spans) {
  return Math.max(...spans.map(([at]) => spans.filter(([start, end]) => start <= at && at < end).length));
}

async function agentSpans(machine, { accounts, issues, setup, agent }, isEnough) {
  const names = Array.from({ length: accounts }, (_, index) => `account-${index}`);
  machine.configure({ maxRuns: accounts });
  const settings = { CLAUDE_ACCOUNT: names.join(), MAX_PARALLEL: accounts, SETUP_COMMAND: `sleep ${setup}` };
  const app = queued(machine, issues, agent, settings);
  const supervisor = await machine.supervise();
  await until(() => isEnough(app.agent.calls()), 500);
  const spans = app.agent.calls().map(({ startedAt, endedAt = Date.now() }) => [startedAt, endedAt]);
  await supervisor.kill();
  return spans;
}

async function addedBySetup(machineOf, runs) {
  const plain = await gapBetweenRuns(machineOf('plain'), runs, 2);
  return { plain, more: (await gapBetweenRuns(machineOf('setup'), runs, 5, 'sleep 3')) - plain };
}

/** The median, in seconds, on one account. */
async function gapBetweenRuns(machine, runs, agentSeconds, SETUP_COMMAND) {
  const app = queued(machine, runs + 1, agentSeconds, { SETUP_COMMAND });
  const supervisor = await machine.supervise();
  await until(() => app.agent.calls().length >= runs, 500);
  await supervisor.kill();
  const calls = app.agent.calls();
  return median(calls.slice(1).map((call, index) => (call.startedAt - calls[index].endedAt) / 1000));
}

function queued(machine, issues, agentSeconds, settings) {
  const script = [{ steps: [{ sleep: agentSeconds * 1000 }, { commit: 'file-{{call}}.txt' }] }];
  const repo = `acme/${machine.name}`;
  const app = machine.instance({ repo, script, settings: { ...settings, POLL_INTERVAL_SECONDS: 15 } });
  for (let n = 0; n < issues; n++) app.queue();
  return app;
}
