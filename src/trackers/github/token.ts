import type { Settings } from '../../config/settings.ts';
import { type Environment, runProgram } from '../../processes/spawn.ts';
import { SECOND } from '../../text/time.ts';

type TokenSettings = Pick<Settings, 'GH_TOKEN' | 'GITHUB_API_URL'>;

export interface Token {
  value: string;
  source: '.env' | 'the environment' | 'gh';
}

export async function findToken(settings: TokenSettings, env: Environment): Promise<string> {
  return (await locateToken(settings, env)).value;
}

export async function locateToken(settings: TokenSettings, env: Environment): Promise<Token> {
  if (settings.GH_TOKEN) return { value: settings.GH_TOKEN, source: '.env' };
  const inherited = inheritedToken(env);
  if (inherited) return { value: inherited, source: 'the environment' };
  const stored = await tokenOfGh(settings, env);
  if (stored) return { value: stored, source: 'gh' };
  throw new Error("There is no GitHub token. Set GH_TOKEN in the instance's .env, or run: gh auth login");
}

export function inheritedToken(env: Environment): string | undefined {
  return env.GH_TOKEN?.trim() || env.GITHUB_TOKEN?.trim();
}

/** The login that `gh` has stored for the API's own host: one host's token is never sent to another. */
export async function tokenOfGh(settings: TokenSettings, env: Environment): Promise<string | undefined> {
  const host = new URL(settings.GITHUB_API_URL).host.replace(/^api\./, '');
  const { ok, stdout } = await runProgram('gh', ['auth', 'token', '--hostname', host], {
    env: { ...env, GH_TOKEN: undefined, GITHUB_TOKEN: undefined },
    timeoutMs: 20 * SECOND,
  });
  return (ok && stdout.trim()) || undefined;
}
