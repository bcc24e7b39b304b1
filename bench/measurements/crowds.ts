import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HOUR } from '../../src/text/time.ts';
import { GITHUB } from '../../src/trackers/github/forge.ts';
import { deliveryOf, inAnHour, workerOn } from '../../test/trackers/github/worker.ts';
import { atMost } from '../figures.ts';
import { until } from '../meters.ts';
import { releaseMachine } from '../release.ts';

const WORKER = 'worker-a';

/** What many open reviews, many commenters and a new token cost in requests. */
export async function* crowds({ world, quick }) {
  const { github } = world;
  github.rateLimit = 100_000;
  const [reviews, commenters] = quick ? [30, 200] : [300, 1000];
  const both = async (measure, repo) => {
    const counts = [];
    for (const machine of [world.machine(repo.name), releaseMachine(world, `release-${repo.name}`)]) {
      const script = [{ steps: [{ commit: 'a.txt' }] }];
      const app = machine.instance({ repo, script, settings: { WORKER_ID: WORKER, POLL_INTERVAL_SECONDS: 15 } });
      await app.tick();
      counts.push(await measure(app, github));
    }
    return counts;
  };

  const reviewed = github.repo('acme/app');
  await deliverMany(world, reviewed, reviews);
  const [ours, theirs] = await both(
    async (app) => [await newToken(app, github), await newIssue(app, github)],
    reviewed,
  );
  yield atMost(20, '', `Requests until a claim, ${reviews} reviews all due`, ours[1], `the release ${theirs[1]}`);
  yield atMost(0, '', 'Unchanged issues read again for a new token', ours[0], `the release ${theirs[0]}`);

  const crowded = github.repo('acme/crowded');
  const issue = crowded.open({ labels: ['ai-stuck'] });
  for (let n = 0; n < commenters; n++) issue.comment('+1', { by: `stranger-${n}` });
  const [now, then] = await both(oneMoreComment, crowded);
  yield atMost(15, '', `Quota for one more comment after ${commenters} people`, now, `the release ${then}`);
}

/** Through the tracker alone, with no agent, no cache on disk and no limit on new content. */
async function deliverMany({ github, root }, repo, count) {
  for (let n = 0; n < count; n++) repo.open({ labels: ['ai-todo'] });
  const forge = { ...GITHUB, api: { ...GITHUB.api, creationLimits: [] } };
  const tracker = workerOn(github, root, WORKER, { forge, readOnly: true });
  for (const task of await tracker.list()) {
    const { round } = await tracker.history(task);
    await tracker.claim(task, { op: `claim-${task.id}`, role: 'author', round, expiresAt: inAnHour() });
    const branch = `ai/issue-${task.id}`;
    const pull = await tracker.deliver(task.id, deliveryOf(repo, branch));
    const change = { cause: 'delivered', from: 'running', to: 'review', summary: 'Delivered.' };
    await tracker.record(task.id, { ...change, op: `result-${task.id}`, round, pull, branch });
  }
}

/** The worst moment: the label comes just as the polling has begun. */
async function newIssue(app, github) {
  ageCache(app);
  let [issue, from] = [];
  const label = () => {
    [issue, from] = [app.queue(), github.requests.length];
  };
  github.before('GET /check-runs', label, { times: 1 });
  const supervisor = await app.machine.supervise();
  await until(() => issue?.comments.length > 0);
  const isClaim = ({ method, path }) => method === 'POST' && path.endsWith(`/issues/${issue.number}/comments`);
  const count = github.requests.slice(from).findIndex(isClaim) + 1;
  await supervisor.kill();
  issue.close();
  return count;
}

async function newToken(app, github) {
  app.set({ GH_TOKEN: github.tokenOf('dev') });
  const from = github.requests.length;
  await app.tick();
  const read = github.requests.slice(from).filter(({ status }) => status !== 304);
  return new Set(read.flatMap(({ path }) => /\/issues\/(\d+)\/events/.exec(path)?.[1] ?? [])).size;
}

async function oneMoreComment(app, github) {
  ageCache(app);
  app.repo.issue(1).comment('+1', { by: `one-more-on-${app.machine.name}` });
  const from = github.requests.length;
  await app.tick();
  return github.tally(from).charged;
}

/** As if all that the instance remembers had been asked an hour earlier. */
function ageCache({ stateDir }) {
  const dir = join(stateDir, 'cache/github');
  const older = (key, value) =>
    typeof value === 'number' && ['askedAt', 'changedAt', 'readAt', 'at'].includes(key) ? value - HOUR : value;
  for (const path of readdirSync(dir).map((name) => join(dir, name))) {
    writeFileSync(path, JSON.stringify(JSON.parse(readFileSync(path, 'utf8'), older)));
  }
}
