import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import Conf from 'conf';
import * as z from 'zod';
import { Price } from '../agents/prices.ts';
import type { Environment } from '../processes/spawn.ts';
import { expandTilde, homeOf, makeHome } from '../storage/home.ts';
import { hasCode, messageOf } from '../text/errors.ts';

export { homeOf };

const VERSION = 1;

export interface InstanceEntry {
  name: string;
  stateDir: string;
}

const AccountConfig = z.strictObject({
  configDir: z.string().min(1).optional(),
  apiKeyEnv: z.string().min(1).optional(),
  dailyBudgetUsd: z.number().positive().optional(),
});
export type AccountConfig = z.infer<typeof AccountConfig>;

const GlobalConfig = z.strictObject({
  instances: z.record(z.string(), z.strictObject({ stateDir: z.string().min(1) })).default(() => ({})),
  accounts: z.record(z.string(), AccountConfig).default(() => ({})),
  maxRuns: z.int().min(1).default(4),
  minFreeDiskMb: z.number().min(0).default(1024),
  prices: z.record(z.string(), Price).optional(),
});
export type GlobalConfig = z.infer<typeof GlobalConfig>;

const Versioned = z.looseObject({ v: z.number().default(VERSION) });

export function configPath(env: Environment): string {
  return join(homeOf(env), 'config.json');
}

/** Creates and rewrites nothing. People edit this file, so a bad one is left where it is for them to fix. */
export function readRegistry(env: Environment): GlobalConfig {
  // Where there is no file, conf would make the folder for one.
  const config = hasConfig(env) ? { ...openConfig(env).store } : GlobalConfig.parse({});
  const absolute = (folder: string) => resolve(homeOf(env), expandTilde(folder, env));
  for (const instance of Object.values(config.instances)) instance.stateDir = absolute(instance.stateDir);
  for (const account of Object.values(config.accounts)) {
    if (account.configDir) account.configDir = absolute(account.configDir);
  }
  return config;
}

/** Applies `change` to the registry as it is at that moment, one process at a time. */
export async function updateRegistry(env: Environment, change: (config: GlobalConfig) => GlobalConfig): Promise<void> {
  // Loaded here, because commands that only read must start quickly.
  const { withMutex } = await import('../locks/mutex.ts');
  const home = makeHome(env);
  await withMutex(join(home, 'config.lock'), () => {
    const changed = GlobalConfig.parse(change(readRegistry(env)));
    openConfig(env).store = changed;
  });
}

export function entriesOf(config: GlobalConfig): InstanceEntry[] {
  return Object.entries(config.instances)
    .map(([name, { stateDir }]) => ({ name, stateDir }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

function openConfig(env: Environment): Conf<GlobalConfig> {
  return new Conf<GlobalConfig>({
    cwd: homeOf(env),
    configFileMode: 0o600,
    deserialize: (text) => parseConfig(configPath(env), text.replace(/^\ufeff/, '')),
    serialize: (config) => JSON.stringify({ v: VERSION, ...config }, undefined, '\t'),
  });
}

/** A file that cannot be reached is an error, and not an empty registry. */
function hasConfig(env: Environment): boolean {
  try {
    return statSync(configPath(env), { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    if (hasCode(error, 'ENOTDIR')) return false;
    throw error;
  }
}

function parseConfig(path: string, text: string): GlobalConfig {
  try {
    if (text.includes('\0')) throw new Error('it is saved as UTF-16, not UTF-8');
    const { v, ...config } = Versioned.parse(JSON.parse(text));
    if (v <= VERSION) return GlobalConfig.parse(config);
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error).replace(/[✖→\s]+/g, ' ') : messageOf(error);
    throw new Error(`${path} cannot be read (${cause.trim()}). Fix the file and try again.`);
  }
  throw new Error(`${path} was written by a newer ccloop. Upgrade ccloop to read it.`);
}
