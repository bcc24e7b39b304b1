import type { Environment } from '../processes/spawn.ts';
import { messageOf } from '../text/errors.ts';
import type { InstanceEntry } from './registry.ts';
import { type LoadedSettings, loadSettings } from './settings.ts';

export type KnownInstance = InstanceEntry & Partial<LoadedSettings> & { problem?: string };

/** An instance with what its `.env` says, or with why that cannot be read. */
export function readInstance(entry: InstanceEntry, env: Environment): KnownInstance {
  try {
    return { ...entry, ...loadSettings(entry.stateDir, env) };
  } catch (error) {
    return { ...entry, problem: messageOf(error) };
  }
}
