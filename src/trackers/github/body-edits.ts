import * as z from 'zod';
import { unless } from '../forge/failure.ts';
import type { BodyEdit } from '../forge/forge.ts';
import type { Repository } from '../forge/repository.ts';

const Editor = z.object({ login: z.string(), __typename: z.string().optional() }).nullish();
const Subject = z.object({
  createdAt: z.string(),
  userContentEdits: z.object({ nodes: z.array(z.object({ editedAt: z.string(), editor: Editor })) }),
});
const Reply = z.object({ data: z.object({ repository: z.record(z.string(), Subject) }) });

/** Who edited a body, newest first; nothing where there is no GraphQL. */
export async function bodyEdits(
  repo: Repository,
  kind: 'issue' | 'pullRequest',
  number: number,
): Promise<BodyEdit[] | undefined> {
  const query = `query ($owner: String!, $name: String!, $number: Int!) {
    repository(owner: $owner, name: $name) {
      ${kind}(number: $number) { createdAt userContentEdits(first: 100) { nodes { editedAt editor { __typename login } } } }
    }
  }`;
  const [owner, name] = repo.name.split('/');
  const path = `${repo.client.apiUrl.replace(/\/v3$/, '')}/graphql`;
  const body = { query, variables: { owner, name, number } };
  const reply = await unless([404], repo.client.send({ method: 'POST', path, body }, Reply));
  const subject = reply?.data.data.repository[kind];
  if (!subject) return undefined;
  const versions = subject.userContentEdits.nodes.toSorted((a, b) => b.editedAt.localeCompare(a.editedAt));
  // Once a body is edited, GitHub lists its first version as an edit too.
  if (versions.length > 1 && versions.at(-1)?.editedAt === subject.createdAt) versions.pop();
  return versions.map(({ editedAt, editor }) => ({
    at: editedAt,
    user: editor && { login: editor.login, type: editor.__typename },
  }));
}
