import { parseSettings, type Settings } from '../config/settings.ts';
import type { Environment } from '../processes/spawn.ts';

const ALWAYS_SET = ['HOME', 'USER', 'LOGNAME', 'PATH', 'CCLOOP_HOME'];

/** The settings as a service or cron reads them: neither inherits this shell's variables. Throws if `.env` needs one. */
export function settingsWithoutShell(stateDir: string, envText: string, shell: Environment): Settings {
  return parseSettings(stateDir, envText, Object.fromEntries(ALWAYS_SET.map((name) => [name, shell[name]]))).settings;
}
