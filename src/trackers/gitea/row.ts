import type { Option } from '../../config/options.ts';
import { baseUrl, repository, secret, type ValueType } from '../../config/value-types.ts';
import type { TrackerRow } from '../row.ts';
import { apiOf, placeOf, recognise } from './recognise.ts';
import { TOKEN_SOURCE } from './token.ts';

const apiUrl: ValueType<string> = (written, surroundings) => {
  const address = baseUrl(written, surroundings);
  return address && apiOf(address);
};

// biome-ignore format: a table reads best with one row a line
const options = {
  GITEA_REPO: { type: repository, help: 'The Gitea repository, as `owner/name`, in place of `REPO`.' },
  GITEA_API_URL: { type: apiUrl, help: "Gitea's address, with or without `/api/v1`. `GITEA_REPO` needs it." },
  GITEA_TOKEN: { type: secret, otherwise: "`GH_TOKEN`, then the environment's `GITEA_TOKEN` or `GH_TOKEN`", help: "The token for Gitea's API and attachments." },
} satisfies Record<string, Option>;

export const gitea: TrackerRow<typeof options> = {
  name: 'Gitea',
  describe: (repo) => `${repo} on Gitea`,
  options,
  selectedBy: 'GITEA_REPO',
  needs: ['GITEA_API_URL'],
  token: TOKEN_SOURCE,
  hasRemote: true,
  folders: () => [],
  flags: [
    { setting: 'GITEA_REPO', usage: '--repo <owner/name>' },
    { setting: 'GITEA_API_URL', usage: '--api-url <url>' },
  ],
  recognise,
  sourceOfOrigin: (address) => placeOf(address)?.repo,
  defaultSource: () => undefined,
  connect: async () => (await import('../forge/connect.ts')).connect((await import('./forge.ts')).GITEA),
  setup: async () => (await import('./setup.ts')).setup,
};
