// Gitea has no check runs. Its Actions and every other CI report commit statuses.
import * as z from 'zod';
import type { Forge } from '../forge/forge.ts';
import type { Repository } from '../forge/repository.ts';
import { Text } from '../forge/shapes.ts';

const Status = z.object({ context: z.string(), status: z.string(), description: Text, target_url: Text });
const Statuses = z.object({ statuses: z.array(Status).nullable() });

export const checks: Forge['checks'] = {
  async newest(repo, issue, commit, again) {
    const pages = await repo.notes(issue).reads.pages(pathOf(repo, commit), Statuses, { again, absent: [404] });
    const statuses = pages.flatMap((page) => page.statuses ?? []);
    return {
      checks: statuses.map(({ context, status, description, target_url: link }) => ({
        name: context,
        conclusion: status,
        html_url: link.startsWith('/') ? new URL(repo.client.apiUrl).origin + link : link,
        output: { title: description },
      })),
      readable: true,
    };
  },
  seed: (repo, issue, commit) => repo.notes(issue).reads.seed(pathOf(repo, commit), { statuses: [] }),
  // A status does not name its job, and only the repository's owner may list jobs.
  failedJobs: async () => [],
  mayRead: async () => true,
};

function pathOf({ client, path }: Repository, commit: string): string {
  return client.paged(`${path}/commits/${commit}/status`);
}
