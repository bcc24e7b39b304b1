import { parseSettings, type Settings } from '../config/settings.ts';
import type { Environment } from '../processes/spawn.ts';
import { trackerOf } from '../trackers/registry.ts';
import { type TokenSource, tokenInSettings, tokenInVariables } from '../trackers/token.ts';

/**
 * The tracker's token, if it comes from this shell's variables, and not from those that the service has `inherited`. Throws if
 * `.env` cannot be read without them.
 */
export function tokenFromShell(
  { stateDir, envText, settings }: { stateDir: string; envText: string; settings: Settings },
  shell: Environment,
  inherited: Environment,
): { source: TokenSource; value: string } | undefined {
  const withoutShell = parseSettings(stateDir, envText, inherited).settings;
  const source = trackerOf(settings).row.token;
  if (!source || tokenInSettings(source, withoutShell) || tokenInVariables(source, inherited)) return undefined;
  const value = tokenInSettings(source, settings) ?? tokenInVariables(source, shell);
  return value ? { source, value } : undefined;
}
