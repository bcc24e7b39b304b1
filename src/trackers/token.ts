import type { Settings } from '../config/settings.ts';
import type { Environment } from '../processes/spawn.ts';
import type { GitLogin } from '../workspace/login.ts';

/** Where a tracker's token is looked for, in this order. */
export interface TokenSource<Name = string> {
  setting: Name;
  /** Looked for in the settings, then in the environment. */
  variables: string[];
  /** Tokens that are plainly for another host, and are never sent to this one. */
  foreign?: RegExp;
  /** A program that may have stored a login. */
  program?: { name: string; token(settings: Settings, env: Environment): Promise<string | undefined> };
  /** The site, such as `https://github.com`, at which git may log in with it. */
  gitSite(settings: Settings): string;
  /** What to say if there is none. */
  missing: string;
}

export interface Token {
  value: string;
  foundIn: string;
}

export async function findToken(source: TokenSource, settings: Settings, env: Environment): Promise<Token> {
  const written = tokenInSettings(source, settings);
  if (written) return { value: written, foundIn: '.env' };
  const inherited = tokenInVariables(source, env);
  if (inherited) return { value: inherited, foundIn: 'the environment' };
  const { program } = source;
  const stored = await program?.token(settings, env);
  if (program && stored) return { value: stored, foundIn: program.name };
  throw new Error(source.missing);
}

/** Without `found`, it is the token that can be had with no program's help. */
export function gitLoginOf(
  source: TokenSource | undefined,
  settings: Settings,
  env: Environment,
  found?: string,
): GitLogin | undefined {
  const token = source && (found ?? tokenInSettings(source, settings) ?? tokenInVariables(source, env));
  return token ? { site: source.gitSite(settings), token } : undefined;
}

export function tokenInSettings(source: TokenSource, settings: Record<string, unknown>): string | undefined {
  return firstOwn(
    source,
    [source.setting, ...source.variables].map((name) => settings[name]),
  );
}

export function tokenInVariables(source: TokenSource, env: Environment): string | undefined {
  return firstOwn(
    source,
    source.variables.map((name) => env[name]?.trim()),
  );
}

function firstOwn({ foreign }: TokenSource, values: unknown[]): string | undefined {
  return values.filter((value) => typeof value === 'string').find((value) => value && !foreign?.test(value));
}
