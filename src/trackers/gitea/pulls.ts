// Finding and merging pull requests.
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { Refusal } from '../../text/errors.ts';
import { doubling, MINUTE, SECOND } from '../../text/time.ts';
import { MERGE_METHODS, type MergeMethod } from '../../workflow/task.ts';
import { hasStatus } from '../forge/failure.ts';
import type { Repository } from '../forge/repository.ts';
import { Pull, type Review } from '../forge/shapes.ts';

const LONGEST_CHECK = MINUTE;
const KEYWORD = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|reopen(?:s|ed)?)(?=:? (?:[\w./-]*[#!]\d|https?:))/gi;
const ZERO_WIDTH_SPACE = '\u200b';

const Settings = z.object({
  allow_merge_commits: z.boolean(),
  allow_squash_merge: z.boolean(),
  allow_rebase: z.boolean(),
});

/** The list cannot be filtered by branch, and `/pulls/BASE/HEAD` gives only one of several, closed or not. */
export async function pullsFrom({ client, path }: Repository, branch: string): Promise<Pull[]> {
  const open = await client.all(client.paged(`${path}/pulls?state=open&sort=oldest`), Pull);
  const lastClosed = await client.get(client.paged(`${path}/pulls?state=closed&sort=recentupdate`), z.array(Pull));
  return [...open, ...lastClosed].filter(
    ({ head, base }) => head.ref === branch && head.repo?.full_name === base.repo?.full_name,
  );
}

/** An admin is shown the reviews that others are still writing. */
export function inlinePaths({ path }: Repository, pull: number, reviews: Review[]): string[] {
  return reviews
    .filter((review) => review.submitted_at && review.comments_count)
    .map(({ id }) => `${path}/pulls/${pull}/reviews/${id}/comments`);
}

/** Merging closes each issue of which any comment on the pull request says "fixes #5", even "nothing here fixes #5". */
export function defuseOnPull(text: string): string {
  return text.replace(KEYWORD, `$&${ZERO_WIDTH_SPACE}`);
}

export async function mergeMethods({ client, path }: Repository): Promise<MergeMethod[]> {
  const {
    allow_merge_commits: merge,
    allow_squash_merge: squash,
    allow_rebase: rebase,
  } = await client.get(path, Settings);
  return MERGE_METHODS.filter((method) => ({ merge, squash, rebase })[method]);
}

/** After any push to either branch Gitea checks the pull request again, and meanwhile answers as it does to a conflict. */
export async function mergePull(
  { client, path }: Repository,
  pull: number,
  commit: string,
  method: MergeMethod,
): Promise<'merged'> {
  const body = { Do: method, head_commit_id: commit };
  const giveUpAt = Date.now() + LONGEST_CHECK;
  for (let tries = 1; Date.now() < giveUpAt; tries++) {
    try {
      await client.send({ method: 'POST', path: `${path}/pulls/${pull}/merge`, body }, z.unknown());
      return 'merged';
    } catch (error) {
      if (!hasStatus(error, 405) || !/try again later/i.test(error.complaint)) throw error;
    }
    // One that has been idle for days is checked only when somebody looks at it.
    await client.get(`${path}/pulls/${pull}`, Pull);
    await sleep(doubling(200, tries, 2 * SECOND));
  }
  throw new Refusal('Gitea finds a conflict, or has not finished looking for one. Look at the pull request there.');
}
