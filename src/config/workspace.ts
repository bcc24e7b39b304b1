import type { Environment } from '../processes/spawn.ts';
import { Workspace } from '../workspace/workspace.ts';
import { sandboxOf } from './sandbox.ts';
import type { Settings } from './settings.ts';

export function workspaceOf(stateDir: string, settings: Settings, env: Environment): Workspace {
  return new Workspace({
    workdir: settings.WORKDIR,
    stateDir,
    remote: settings.REPO ? 'origin' : undefined,
    env,
    sandbox: sandboxOf(stateDir, settings, env),
    token: settings.GH_TOKEN,
    pass: settings.AGENT_ENV_PASS,
  });
}
