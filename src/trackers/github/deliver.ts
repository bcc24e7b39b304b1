import { closeFence } from '../../text/blocks.ts';
import { Refusal } from '../../text/errors.ts';
import { head } from '../../text/words.ts';
import type { PullLink } from '../../workflow/task.ts';
import { LONGEST_TITLE } from '../../workflow/task.ts';
import type { Delivery } from '../tracker.ts';
import { PAGE_SIZE } from './client.ts';
import { hasStatus } from './failure.ts';
import { BODY_LIMIT } from './posts.ts';
import { forgetPull, seedActivity } from './pull-activity.ts';
import type { Repository } from './repository.ts';
import { Pull } from './shapes.ts';

/** GitHub allows one open pull request for a branch, so a repeat cannot make two, even where the lookup lags. */
export async function deliverBranch(repo: Repository, issue: number, delivery: Delivery): Promise<PullLink> {
  const pull = (await existing(repo, issue, delivery)) ?? (await open(repo, issue, delivery));
  return { number: pull.number, url: pull.html_url };
}

async function existing(repo: Repository, issue: number, { branch, commit }: Delivery): Promise<Pull | undefined> {
  const head = encodeURIComponent(`${repo.name.split('/')[0]}:${branch}`);
  const listed = await repo.client.all(`${repo.path}/pulls?state=all&head=${head}&per_page=${PAGE_SIZE}`, Pull);
  const pulls = listed.filter((pull) => pull.head.ref === branch);
  const found = pulls.find(({ state }) => state === 'open') ?? pulls.find((pull) => pull.head.sha === commit);
  if (found) forgetPull(repo, issue, found.number);
  return found;
}

async function open(repo: Repository, issue: number, delivery: Delivery): Promise<Pull> {
  const text = closeFence(head(repo.filter(delivery.body), BODY_LIMIT)).trim();
  const closing = `Closes #${issue}`;
  const body = {
    title: head(repo.filter(delivery.title).replace(/\s+/g, ' ').trim(), LONGEST_TITLE),
    head: delivery.branch,
    base: delivery.base,
    body: `\n${text}`.endsWith(`\n${closing}`) ? text : `${text}\n\n${closing}`.trim(),
  };
  try {
    const { data: pull } = await repo.client.send(
      { method: 'POST', path: `${repo.path}/pulls`, body, creates: true },
      Pull,
    );
    seedActivity(repo, issue, pull);
    return pull;
  } catch (error) {
    if (!hasStatus(error, 422)) throw error;
    if (!/already exists/i.test(error.message))
      throw new Refusal(`No pull request can be opened from ${delivery.branch}. ${error.message}`);
    const adopted = await existing(repo, issue, delivery);
    if (adopted) return adopted;
    throw new Error(`${delivery.branch} has a pull request that GitHub does not list yet. ccloop will look again.`);
  }
}
