import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeStored } from '../storage/stored.ts';
import { isoTime } from '../text/time.ts';

export const PAUSED = 'the instance is paused';

export function isPaused(stateDir: string): boolean {
  return existsSync(pauseFile(stateDir));
}

export function setPaused(stateDir: string, paused: boolean): void {
  if (paused) writeStored(pauseFile(stateDir), { since: isoTime(Date.now()) });
  else rmSync(pauseFile(stateDir), { force: true });
}

function pauseFile(stateDir: string): string {
  return join(stateDir, 'paused.json');
}
