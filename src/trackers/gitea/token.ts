import type { TokenSource } from '../token.ts';

export const TOKEN_SOURCE: TokenSource<'GITEA_TOKEN'> = {
  setting: 'GITEA_TOKEN',
  variables: ['GITEA_TOKEN', 'GH_TOKEN'],
  foreign: /^(?:gh[pousr]|github_pat)_/,
  gitSite: ({ GITEA_API_URL }) => new URL(String(GITEA_API_URL)).origin,
  missing: "There is no Gitea token. Set GITEA_TOKEN in the instance's .env.",
};
