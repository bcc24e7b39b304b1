import * as z from 'zod';
import type { Finding } from '../../setup/doctor/finding.ts';
import type { ForgeClient } from '../forge/client.ts';
import { readingTeams } from './permission.ts';

const LACKS =
  "It gives ccloop no logs of failed jobs, no replies in a review's threads and no history of edits. See docs/gitea.md.";

const Repository = z.object({
  has_pull_requests: z.boolean(),
  internal_tracker: z.unknown().optional(),
  permissions: z.object({ admin: z.boolean() }),
});

export async function findings(client: ForgeClient, repo: string): Promise<Finding[]> {
  const { version } = await client.get('/version', z.object({ version: z.string() }));
  const {
    has_pull_requests: hasPulls,
    internal_tracker: issues,
    permissions,
  } = await client.get(`/repos/${repo}`, Repository);
  const found: Finding[] = [{ check: 'tracker', status: 'ok', detail: `Gitea ${version}. ${LACKS}` }];
  if (!hasPulls || !issues) {
    const detail = `${repo} has ${hasPulls ? "Gitea's own issues" : 'pull requests'} switched off.`;
    found.push({ check: 'tracker', status: 'fail', detail, fix: "Switch them on in the repository's settings." });
  }
  const teams = permissions.admin ? [] : await readingTeams(client, repo);
  if (teams.length > 0) {
    found.push({
      check: 'trust',
      status: 'warn',
      detail: `This token cannot tell writers from the teams that may not push (${teams.join(', ')}), so only TRUSTED_USERS are trusted.`,
      fix: `Make the token's user an admin of ${repo}, or list the writers in TRUSTED_USERS.`,
    });
  }
  return found;
}
