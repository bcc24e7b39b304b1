// A tracker on the simulator, and the steps of a run. It needs no test runner.
import { randomUUID } from 'node:crypto';
import { filterOutbound } from '../../../src/secrets/outbound.ts';
import { Budgets } from '../../../src/trackers/forge/budget.ts';
import { ForgeTracker } from '../../../src/trackers/forge/forge-tracker.ts';
import { GITHUB } from '../../../src/trackers/github/forge.ts';

export const inAnHour = () => new Date(Date.now() + 3_600_000).toISOString();

export function workerOn(github, dir, name, more = {}) {
  return new ForgeTracker({
    forge: GITHUB,
    apiUrl: github.url,
    token: github.token,
    budgets: new Budgets(),
    repo: 'acme/app',
    worker: name,
    cacheDir: `${dir}/${name}`,
    trustedUsers: [],
    filter: (text) => filterOutbound(text, { secrets: [github.token], localRoots: [] }),
    policy: { doneLabels: ['ai-review', 'done'], closedIsDone: true, prMergedIsDone: true },
    lagMs: 150,
    ...more,
  });
}

/** The task as the next tick sees it. */
export async function look(tracker, { number }) {
  const task = (await tracker.list()).find(({ id }) => id === String(number));
  return { task, history: await tracker.history(task) };
}

export async function take(tracker, issue, more = {}) {
  const { task, history } = await look(tracker, issue);
  const claim = { op: randomUUID(), role: 'author', round: history.round, expiresAt: inAnHour(), ...more };
  return { task, claim, ...(await tracker.claim(task, claim)) };
}

/** Records a change from wherever the task stands. */
export async function move(tracker, issue, cause, to, more = {}) {
  const { task, history } = await look(tracker, issue);
  const change = { op: randomUUID(), cause, round: history.round, from: task.state, to, summary: `${cause}.`, ...more };
  return { change, result: await tracker.record(task.id, change) };
}

export function deliveryOf(repo, branch, more = {}) {
  const commit = repo.commit(branch, { [`${randomUUID()}.txt`]: 'work\n' });
  return { branch, base: 'main', commit, title: 'Do it', body: 'Done.', patch: async () => '', ...more };
}

export async function deliver(tracker, issue) {
  await take(tracker, issue);
  const delivery = deliveryOf(issue.repo, `ai/issue-${issue.number}`);
  const pull = await tracker.deliver(String(issue.number), delivery);
  await move(tracker, issue, 'delivered', 'review', { pull, branch: delivery.branch });
  return issue.repo.issue(pull.number);
}
