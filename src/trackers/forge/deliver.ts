import { Refusal } from '../../text/errors.ts';
import { isStackBranch } from '../../workflow/stack.ts';
import type { PullLink } from '../../workflow/task.ts';
import type { Delivery } from '../tracker.ts';
import { hasStatus } from './failure.ts';
import { forgetPull, seedActivity } from './pull-activity.ts';
import { newPullText, updatePullText } from './pull-text.ts';
import type { Repository } from './repository.ts';
import { Pull } from './shapes.ts';

/** The forge allows one open pull request for a branch, so a repeat cannot make two, even where the lookup lags. */
export async function deliverBranch(repo: Repository, issue: number, delivery: Delivery): Promise<PullLink> {
  const pull = (await adopt(repo, issue, delivery)) ?? (await open(repo, issue, delivery));
  return { number: pull.number, url: pull.html_url };
}

async function adopt(repo: Repository, issue: number, delivery: Delivery): Promise<Pull | undefined> {
  const { branch, base, commit } = delivery;
  const pulls = await repo.forge.pullsFrom(repo, branch);
  // One that was closed with its parent's branch cannot be opened again.
  const isSame = (pull: Pull) =>
    pull.head.sha === commit && (pull.merged_at || pull.base.ref === base || !isStackBranch(pull.base.ref));
  const found = pulls.find(({ state }) => state === 'open') ?? pulls.find(isSame);
  if (found) forgetPull(repo, issue, found.number);
  if (found?.state === 'open' && !delivery.onlyIfNew) await updatePullText(repo, issue, found.number, delivery);
  return found;
}

async function open(repo: Repository, issue: number, delivery: Delivery): Promise<Pull> {
  const body = { ...newPullText(repo, issue, delivery), head: delivery.branch, base: delivery.base };
  try {
    const { data: pull } = await repo.client.send(
      { method: 'POST', path: `${repo.path}/pulls`, body, creates: true },
      Pull,
    );
    seedActivity(repo, issue, pull);
    return pull;
  } catch (error) {
    if (!hasStatus(error, ...repo.forge.pullRefusals)) throw error;
    if (!/already exists/i.test(error.message))
      throw new Refusal(`No pull request can be opened from ${delivery.branch}. ${error.message}`);
    const adopted = await adopt(repo, issue, delivery);
    if (adopted) return adopted;
    throw new Error(
      `${delivery.branch} has a pull request that ${repo.forge.api.name} does not list yet. ccloop will look again.`,
    );
  }
}
