import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { programPath } from '../processes/programs.ts';
import type { Environment } from '../processes/spawn.ts';
import { filterOutbound } from '../secrets/outbound.ts';
import { trackerFolders } from '../trackers/registry.ts';
import type { Settings } from './settings.ts';
import { thisMachine, withRealPaths } from './this-machine.ts';

/** The machine is looked at for each text, because a laptop changes networks. */
export function outboundFilterOf(
  stateDir: string,
  settings: Settings,
  env: Environment,
  secrets: readonly string[],
): (text: string) => string {
  const roots = [stateDir, settings.WORKDIR, env.HOME ?? homedir()];
  const { CLAUDE_ACCOUNT_LOCK_DIR, SANDBOX_READ, SANDBOX_WRITE } = settings;
  const used = [
    trackerFolders(settings),
    CLAUDE_ACCOUNT_LOCK_DIR,
    SANDBOX_READ,
    SANDBOX_WRITE,
    dirname(programPath('ccloop')),
  ];
  return (text) => {
    const machine = thisMachine([...roots, ...used.flat()], env);
    return filterOutbound(text, { secrets, localRoots: withRealPaths(roots), machine });
  };
}
