import { join } from 'node:path';

export function cacheDir(stateDir: string): string {
  return join(stateDir, 'cache');
}

/** Holds the runner of each task's SETUP_COMMAND. */
export function setUpsDir(stateDir: string): string {
  return join(cacheDir(stateDir), 'setup');
}

/** Holds the runner of the command that the trial merge is at. */
export function trialRunnerDir(stateDir: string): string {
  return join(cacheDir(stateDir), 'trial');
}
