import type { Option } from '../../config/options.ts';
import { baseUrl, readRepository, repository, secret } from '../../config/value-types.ts';
import type { TrackerFlags, TrackerRow } from '../row.ts';
import { TOKEN_SOURCE } from './token.ts';

// biome-ignore format: a table reads best with one row a line
const options = {
  REPO: { type: repository, help: 'The GitHub repository, as `owner/name`. Required, unless another tracker is set.' },
  GH_TOKEN: { type: secret, alias: 'GITHUB_TOKEN', otherwise: "the environment's `GH_TOKEN` or `GITHUB_TOKEN`, then `gh auth token`", help: 'The token for the API and for attachments.' },
  GITHUB_API_URL: { type: baseUrl, default: 'https://api.github.com', help: "The API's address. Git always uses the workdir's `origin`." },
} satisfies Record<string, Option>;

export const github: TrackerRow<typeof options> = {
  name: 'GitHub',
  describe: (repo) => repo,
  options,
  selectedBy: 'REPO',
  token: TOKEN_SOURCE,
  hasRemote: true,
  folders: () => [],
  flags: [
    {
      setting: 'REPO',
      usage: '--repo <owner/name>',
      help: 'the repository on GitHub or Gitea (default: that of origin)',
    },
    {
      setting: 'GITHUB_API_URL',
      usage: '--api-url <url>',
      help: "the API of GitHub Enterprise, or Gitea's, which ends in /api/v1",
    },
  ],
  sourceOfOrigin: repositoryAt,
  defaultSource: () => undefined,
  connect: async () => (await import('../forge/connect.ts')).connect((await import('./forge.ts')).GITHUB),
  setup: async () => (await import('./setup.ts')).setup,
};

/** `owner/name`, if the address is on GitHub, under an SSH alias for it, or on the API's own host. */
function repositoryAt(address: string, { GITHUB_API_URL: apiUrl }: TrackerFlags): string | undefined {
  const [, host = '', path = ''] =
    /^(?:[a-z+]+:\/\/)?(?:[^@/]+@)?([\w.-]+)(?::\d+\/|[:/])\/?(.+)$/i.exec(address) ?? [];
  const apiHost = typeof apiUrl === 'string' && new URL(apiUrl).hostname.replace(/^api\./, '');
  const isGitHub = /^(?:www\.|ssh\.)?github(?:\.com)?(?:[-_][\w-]+)?$/i.test(host) || host === apiHost;
  return isGitHub ? readRepository(path) : undefined;
}
