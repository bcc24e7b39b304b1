import type { Settings } from '../config/settings.ts';
import type { Environment } from '../processes/spawn.ts';

/** Where a tracker's token is looked for, in this order. */
export interface TokenSource<Name = string> {
  setting: Name;
  variables: string[];
  /** A program that may have stored a login. */
  program?: { name: string; token(settings: Settings, env: Environment): Promise<string | undefined> };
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

export function tokenInSettings({ setting }: TokenSource, settings: Record<string, unknown>): string | undefined {
  const value = settings[setting];
  return typeof value === 'string' ? value : undefined;
}

export function tokenInVariables({ variables }: TokenSource, env: Environment): string | undefined {
  return variables.map((name) => env[name]?.trim()).find(Boolean);
}
