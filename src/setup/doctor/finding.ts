import type { GlobalConfig, InstanceEntry } from '../../config/registry.ts';
import type { Settings } from '../../config/settings.ts';
import type { Environment } from '../../processes/spawn.ts';
import { messageOf } from '../../text/errors.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { ServiceState } from '../service-state.ts';

export interface Finding {
  /** Absent for the machine as a whole. */
  instance?: string;
  check: string;
  status: 'ok' | 'warn' | 'fail';
  detail: string;
  fix?: string;
}

/** An instance whose settings can be read. */
export interface CheckedInstance extends InstanceEntry {
  settings: Settings;
  /** The variables that `.env` itself gives to other programs. */
  extraEnv: Environment;
  /** What its work would start with: the installed service's variables or else the shell's, and those. */
  env: Environment;
  shell: Environment;
  workspace: Workspace;
  config: GlobalConfig;
  service?: ServiceState;
}

export const ok = (check: string, detail: string): Finding => ({ check, status: 'ok', detail });
export const warn = (check: string, detail: string, fix: string): Finding => ({ check, status: 'warn', detail, fix });
export const fail = (check: string, detail: string, fix: string): Finding => ({ check, status: 'fail', detail, fix });

export const isFailure = ({ status }: Finding): boolean => status === 'fail';

/** A check that throws has failed, and keeps no other from running. */
export async function attempt(check: string, fix: string, look: () => Promise<Finding[]>): Promise<Finding[]> {
  return look().catch((error: unknown) => [fail(check, messageOf(error), fix)]);
}
