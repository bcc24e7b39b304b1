import { join, resolve } from 'node:path';
import * as z from 'zod';
import { Price } from '../agents/prices.ts';
import type { Environment } from '../processes/spawn.ts';
import { readEditedJson } from '../storage/edited-json.ts';
import { readText } from '../storage/files.ts';
import { expandTilde, homeOf, makeHome } from '../storage/home.ts';
import { editJson } from '../storage/json-edits.ts';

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
  /** The percentage of each usage window that is left for its owner. */
  reserve: z.number().min(0).max(99).optional(),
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

export const DEFAULT_CONFIG: Readonly<GlobalConfig> = GlobalConfig.parse({});

const Version = z.number().max(VERSION, 'the file was written by a newer ccloop. Upgrade ccloop to read it');
const ConfigFile = z.strictObject({ v: Version.optional(), ...GlobalConfig.shape });

export function configPath(env: Environment): string {
  return join(homeOf(env), 'config.json');
}

/** Creates and rewrites nothing. People edit this file, so a bad one is left where it is for them to fix. */
export function readRegistry(env: Environment): GlobalConfig {
  const config = readConfigFile(env);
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
    const before = readRegistry(env);
    return writeConfigFile(env, before, GlobalConfig.parse(change(structuredClone(before))));
  });
}

export function entriesOf(config: GlobalConfig): InstanceEntry[] {
  return Object.entries(config.instances)
    .map(([name, { stateDir }]) => ({ name, stateDir }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

function readConfigFile(env: Environment): GlobalConfig {
  // A misspelt key is refused, since it may be a budget.
  const { v: _version, ...config } =
    readEditedJson(configPath(env), ConfigFile, 'refuse')?.value ?? ConfigFile.parse({});
  return config;
}

/** Only what differs is written, so comments and the spelling of paths stay. */
async function writeConfigFile(env: Environment, before: GlobalConfig, after: GlobalConfig): Promise<void> {
  const { default: Conf } = await import('conf');
  const text = readText(configPath(env));
  new Conf<GlobalConfig>({
    cwd: homeOf(env),
    configFileMode: 0o600,
    deserialize: () => before,
    serialize: (config) => editJson(text, { v: VERSION, ...before }, { v: VERSION, ...config }),
  }).store = after;
}
