import * as z from 'zod';
import type { Forge } from '../forge/forge.ts';
import { sameLabel } from '../forge/labels.ts';
import type { Repository } from '../forge/repository.ts';
import { LABELS } from '../forge/setup.ts';

const Label = z.object({ id: z.number(), name: z.string() });

/** Ids are never remembered: Gitea drops an unknown one without a word, and a label that is made again has a new one. */
export const labels: Forge['labels'] = {
  async toAdd(repo, names) {
    const known = await repo.client.all(repo.client.paged(`${repo.path}/labels`), Label);
    const ids: number[] = [];
    for (const name of names)
      ids.push((known.find((label) => sameLabel(label.name, name)) ?? (await create(repo, name))).id);
    return ids;
  },

  /** An issue may carry the repository's label and the organisation's, under one name. */
  async toRemove({ client, path }, issue, name) {
    const carried = await client.get(`${path}/issues/${issue}/labels`, z.array(Label));
    return carried.filter((label) => label.name === name).map(({ id }) => id);
  },
};

async function create({ client, path }: Repository, name: string): Promise<z.infer<typeof Label>> {
  const body = LABELS.find((label) => label.name === name) ?? { name, color: 'ededed' };
  return (await client.send({ method: 'POST', path: `${path}/labels`, body, creates: true }, Label)).data;
}
