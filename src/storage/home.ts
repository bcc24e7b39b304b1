import { chmodSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

type Variables = Readonly<Record<string, string | undefined>>;

/** Where ccloop keeps its registry, its socket and the default state dirs. */
export function homeOf(env: Variables): string {
  return resolve(expandTilde(env.CCLOOP_HOME || '~/.ccloop', env));
}

/** Makes the home if need be, for its owner alone. */
export function makeHome(env: Variables): string {
  const home = homeOf(env);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  chmodSync(home, 0o700);
  return home;
}

export function expandTilde(path: string, env: Variables): string {
  return path === '~' || path.startsWith('~/') ? join(env.HOME || homedir(), path.slice(1)) : path;
}
