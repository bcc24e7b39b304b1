// Finding and merging pull requests.
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { Refusal } from '../../text/errors.ts';
import { doubling, MINUTE, SECOND } from '../../text/time.ts';
import { MERGE_METHODS, type MergeMethod } from '../../workflow/task.ts';
import { unless } from '../forge/failure.ts';
import type { Repository } from '../forge/repository.ts';
import { Pull } from '../forge/shapes.ts';

const LONGEST_MERGE = 5 * MINUTE;

/** A token that may not push is shown none of these. */
const Settings = z
  .object({ allow_merge_commit: z.boolean(), allow_squash_merge: z.boolean(), allow_rebase_merge: z.boolean() })
  .partial();
const Rule = z.object({
  type: z.string(),
  parameters: z.object({ allowed_merge_methods: z.array(z.string()).optional() }).nullish(),
});
const Merge = z.object({
  status: z.string(),
  details: z.object({ message: z.string().optional(), uuid: z.string().optional() }).optional(),
});

export async function pullsFrom({ client, path, name }: Repository, branch: string): Promise<Pull[]> {
  const head = encodeURIComponent(`${name.split('/')[0]}:${branch}`);
  const listed = await client.all(client.paged(`${path}/pulls?state=all&head=${head}`), Pull);
  return listed.filter((pull) => pull.head.ref === branch);
}

export async function mergeMethods({ client, path }: Repository, base: string): Promise<MergeMethod[]> {
  const settings = await client.get(path, Settings);
  const rulesPath = client.paged(`${path}/rules/branches/${encodeURIComponent(base)}`);
  const rules = (await unless([403, 404], client.all(rulesPath, Rule))) ?? [];
  const allowed = {
    merge: settings.allow_merge_commit !== false && !rules.some(({ type }) => type === 'required_linear_history'),
    squash: settings.allow_squash_merge !== false,
    rebase: settings.allow_rebase_merge !== false,
  };
  return MERGE_METHODS.filter(
    (method) =>
      allowed[method] && rules.every((rule) => rule.parameters?.allowed_merge_methods?.includes(method) ?? true),
  );
}

export async function mergePull(
  repo: Repository,
  pull: number,
  sha: string,
  method: MergeMethod,
): Promise<'merged' | 'queued'> {
  const { client } = repo;
  const pullPath = `${repo.path}/pulls/${pull}`;
  const body = { sha, merge_method: method };
  const path = `${pullPath}/merge-async`;
  let merge = (await unless([404], client.send({ method: 'PUT', path, body }, Merge)))?.data;
  // An older GitHub Enterprise has only the route that merges at once.
  if (!merge) await client.send({ method: 'PUT', path: `${pullPath}/merge`, body }, z.unknown());

  const uuid = merge?.details?.uuid ?? '';
  const giveUpAt = Date.now() + LONGEST_MERGE;
  for (let polls = 1; merge?.status === 'pending'; polls++) {
    if (Date.now() > giveUpAt) throw new Error('GitHub has not finished the merge. Look at it there.');
    await sleep(doubling(50, polls, 2 * SECOND));
    merge = await client.get(`${path}/${encodeURIComponent(uuid)}`, Merge);
  }
  if (!merge || merge.status === 'merged') return 'merged';
  if (merge.status === 'enqueued') return 'queued';
  throw new Refusal(`GitHub refused: ${merge.details?.message ?? merge.status}`);
}
