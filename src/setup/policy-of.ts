import { findPolicy, type Policy } from '../config/policy.ts';
import type { Settings } from '../config/settings.ts';
import { workspaceOf } from '../config/workspace.ts';
import type { Environment } from '../processes/spawn.ts';

/** The policy that the instance would read now, with no fetch. */
export function policyOf(stateDir: string, settings: Settings, env: Environment): Promise<Policy | undefined> {
  return findPolicy(workspaceOf(stateDir, settings, env), settings.WORKDIR);
}
