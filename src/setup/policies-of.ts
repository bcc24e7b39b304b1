import { findPolicies, type Policies } from '../config/own-policy.ts';
import type { Settings } from '../config/settings.ts';
import { workspaceOf } from '../config/workspace.ts';
import type { Environment } from '../processes/spawn.ts';

/** The policies that the instance would read now, with no fetch. */
export function policiesOf(stateDir: string, settings: Settings, env: Environment): Promise<Policies> {
  return findPolicies(workspaceOf(stateDir, settings, env), { workdir: settings.WORKDIR, stateDir, readOnly: true });
}
