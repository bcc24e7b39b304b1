import { join } from 'node:path';
import type { Environment } from '../processes/spawn.ts';
import { readLossyText } from '../storage/files.ts';
import { homeOf } from '../storage/home.ts';
import { TRACKERS } from '../trackers/registry.ts';
import { type Assignment, readAssignments } from './env-file.ts';
import { optionName } from './options.ts';

/** Shared, these would have every instance work on the same tasks. */
const OF_ONE_INSTANCE: string[] = ['WORKDIR', ...TRACKERS.map(({ selectedBy }) => selectedBy)];

export function defaultsPath(env: Environment): string {
  return join(homeOf(env), 'defaults.env');
}

/** The lines that lie under every instance's own settings. */
export function readDefaults(env: Environment): { assignments: Assignment[]; warnings: string[] } {
  const path = defaultsPath(env);
  const all = readAssignments(path, readLossyText(path) ?? '');
  const misplaced = all.filter(({ key }) => OF_ONE_INSTANCE.includes(optionName(key)));
  return {
    assignments: all.filter((line) => !misplaced.includes(line)),
    warnings: misplaced.map(({ place, key }) => `${place}: ${key} is ignored here. It belongs in an instance's .env.`),
  };
}

export function hasDefault(name: string, env: Environment): boolean {
  return readDefaults(env).assignments.some(({ key, value }) => optionName(key) === name && value.trim());
}
