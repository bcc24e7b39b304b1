import * as z from 'zod';
import type { ForgeClient } from '../forge/client.ts';

/** Gitea answers much of GitHub's API, though not in the same way. It has a route for its version, and GitHub has none. */
export async function otherKind(client: ForgeClient): Promise<string | undefined> {
  if (client.apiUrl === 'https://api.github.com') return undefined;
  const answer = await client.get('/version', z.object({ version: z.string() })).catch(() => undefined);
  return answer && `another forge, such as Gitea or Forgejo (version ${answer.version})`;
}
