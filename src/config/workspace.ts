import type { Environment } from '../processes/spawn.ts';
import { TRACKERS, trackerOf } from '../trackers/registry.ts';
import { gitLoginOf, tokenInSettings } from '../trackers/token.ts';
import { Workspace } from '../workspace/workspace.ts';
import { sandboxOf } from './sandbox.ts';
import type { Settings } from './settings.ts';

export function workspaceOf(stateDir: string, settings: Settings, env: Environment): Workspace {
  const { row } = trackerOf(settings);
  // One that is left over from another tracker must not be committed either.
  const tokens = [row, ...TRACKERS].map(({ token }) => token && tokenInSettings(token, settings));
  const workspace = new Workspace({
    workdir: settings.WORKDIR,
    stateDir,
    remote: row.hasRemote ? 'origin' : undefined,
    env,
    sandbox: sandboxOf(stateDir, settings, env),
    token: tokens.find(Boolean),
    pass: settings.AGENT_ENV_PASS,
  });
  workspace.policy = settings;
  workspace.logIn(gitLoginOf(row.token, settings, env));
  return workspace;
}
