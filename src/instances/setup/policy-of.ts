import type { Environment } from '../../processes/spawn.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { findPolicy, type Policy } from '../config/policy.ts';
import type { Settings } from '../config/settings.ts';

/** The policy that the instance would read now, with no fetch. */
export function policyOf(stateDir: string, settings: Settings, env: Environment): Promise<Policy | undefined> {
  const { WORKDIR: workdir, WORKSPACE_MODE: mode, REPO } = settings;
  return findPolicy(new Workspace({ workdir, stateDir, mode, remote: REPO ? 'origin' : undefined, env }), workdir);
}
