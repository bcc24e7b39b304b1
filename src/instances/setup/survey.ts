import type { Environment } from '../../processes/spawn.ts';
import { messageOf } from '../../workflow/errors.ts';
import { type LoadedSettings, loadSettings } from '../config/settings.ts';
import type { InstanceEntry } from '../registry.ts';

export type Surveyed = InstanceEntry & Partial<LoadedSettings> & { problem?: string };

/** An instance with what its `.env` says, or with why that cannot be read. */
export function survey(entry: InstanceEntry, env: Environment): Surveyed {
  try {
    return { ...entry, ...loadSettings(entry.stateDir, env) };
  } catch (error) {
    return { ...entry, problem: messageOf(error) };
  }
}
