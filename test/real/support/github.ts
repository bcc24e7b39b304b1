import { Budgets } from '../../../src/trackers/forge/budget.ts';
import { ForgeClient } from '../../../src/trackers/forge/client.ts';
import { ForgeTracker } from '../../../src/trackers/forge/forge-tracker.ts';
import { GITHUB } from '../../../src/trackers/github/forge.ts';
import { scratch } from '../../support/scratch.ts';

export function clientOf(apiUrl, token) {
  return new ForgeClient(GITHUB.api, { apiUrl, token, budgets: new Budgets() });
}

/** A tracker that remembers nothing, as on a machine of its own. */
export function trackerOf(apiUrl, token, repo, worker = 'worker-a') {
  const policy = { doneLabels: ['ai-review'], closedIsDone: true, prMergedIsDone: true };
  const own = { budgets: new Budgets(), cacheDir: scratch(), trustedUsers: [], filter: (text) => text };
  return new ForgeTracker({ forge: GITHUB, apiUrl, token, repo, worker, policy, ...own });
}

export function inAnHour() {
  return new Date(Date.now() + 3_600_000).toISOString();
}

/** Tries to claim the task, and gives a way to record how the run ended. */
export async function claimed(tracker, id, op = `claim-${id}`) {
  const task = await tracker.read(id);
  const { round } = await tracker.history(task);
  const claim = { op, role: 'author', round, expiresAt: inAnHour() };
  const result = await tracker.claim(task, claim);
  const delivered = { op: `result-${op}`, cause: 'delivered', round, from: 'running', to: 'review', summary: 'Done.' };
  return { ...result, claim, finish: (change) => tracker.record(id, { ...delivered, ...change }) };
}

export function deliveryOf(branch, commit) {
  return { branch, commit, base: 'main', title: 'Fix it', body: 'Fixed.', patch: async () => '' };
}
