import type { Settings } from '../../config/settings.ts';
import type { Environment } from '../../processes/spawn.ts';
import { SECOND } from '../../text/time.ts';
import type { TokenSource } from '../token.ts';

export const TOKEN_SOURCE: TokenSource<'GH_TOKEN'> = {
  setting: 'GH_TOKEN',
  variables: ['GH_TOKEN', 'GITHUB_TOKEN'],
  program: { name: 'gh', token: tokenOfGh },
  gitSite: ({ GITHUB_API_URL }) => new URL(GITHUB_API_URL).origin.replace('://api.', '://'),
  missing: "There is no GitHub token. Set GH_TOKEN in the instance's .env, or run: gh auth login",
};

/** The login that `gh` has stored for the API's own host: one host's token is never sent to another. */
async function tokenOfGh(settings: Settings, env: Environment): Promise<string | undefined> {
  const { runProgram } = await import('../../processes/spawn.ts');
  const host = new URL(settings.GITHUB_API_URL).host.replace(/^api\./, '');
  const { ok, stdout } = await runProgram('gh', ['auth', 'token', '--hostname', host], {
    env: { ...env, GH_TOKEN: undefined, GITHUB_TOKEN: undefined },
    timeoutMs: 20 * SECOND,
  });
  return (ok && stdout.trim()) || undefined;
}
