import { parseSettings, type Settings } from '../config/settings.ts';
import type { Environment } from '../processes/spawn.ts';
import { trackerOf } from '../trackers/registry.ts';
import { type TokenSource, tokenInSettings, tokenInVariables } from '../trackers/token.ts';

const ALWAYS_SET = ['HOME', 'USER', 'LOGNAME', 'PATH', 'CCLOOP_HOME'];

/**
 * The tracker's token, if it comes from this shell's variables, which neither a service nor cron inherits. Throws if
 * `.env` cannot be read without them.
 */
export function tokenFromShell(
  { stateDir, envText, settings }: { stateDir: string; envText: string; settings: Settings },
  shell: Environment,
): { source: TokenSource; value: string } | undefined {
  const inherited = Object.fromEntries(ALWAYS_SET.map((name) => [name, shell[name]]));
  const withoutShell = parseSettings(stateDir, envText, inherited).settings;
  const source = trackerOf(settings).row.token;
  if (!source || tokenInSettings(source, withoutShell)) return undefined;
  const value = tokenInSettings(source, settings) ?? tokenInVariables(source, shell);
  return value ? { source, value } : undefined;
}
