import * as z from 'zod';
import type { ForgeClient } from '../forge/client.ts';
import { hasStatus, unless } from '../forge/failure.ts';

const WRITING = ['owner', 'admin', 'write'];

const Permission = z.object({ permission: z.string() });
const Team = Permission.extend({ name: z.string(), units_map: z.record(z.string(), z.string()).nullish() });

/** Gitea tells only an admin of the repository what others may do. Any other token goes by who can be assigned. */
export async function mayWrite(client: ForgeClient, repo: string, login: string): Promise<boolean> {
  try {
    const path = `/repos/${repo}/collaborators/${encodeURIComponent(login)}/permission`;
    return WRITING.includes((await client.get(path, Permission)).permission);
  } catch (error) {
    if (hasStatus(error, 404)) return false;
    if (!hasStatus(error, 403)) throw error;
  }
  const assignees = await client.get(`/repos/${repo}/assignees`, z.array(z.object({ login: z.string() })));
  return assignees.some((user) => user.login === login) && (await readingTeams(client, repo)).length === 0;
}

/** A read that is refused names only the scope for reading, and ccloop writes to all but users. */
export function missingScope(complaint: string): string | undefined {
  return /\brequired=\[([\w:]+)/.exec(complaint)?.[1]?.replace(/^read:(?=issue|repository)/, 'write:');
}

/** The teams that may not push. Their members can be assigned too, and so cannot be told from writers. */
export async function readingTeams(client: ForgeClient, repo: string): Promise<string[]> {
  // A person's repository has no teams.
  const teams = (await unless([405], client.all(client.paged(`/repos/${repo}/teams`), Team))) ?? [];
  return teams
    .filter(
      ({ permission, units_map: units }) =>
        !['owner', 'admin'].includes(permission) && units?.['repo.code'] !== 'write',
    )
    .map(({ name }) => name);
}
