import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { entriesOf, type InstanceEntry, readRegistry } from '../config/registry.ts';
import { loadSettings } from '../config/settings.ts';
import { expandTilde } from '../storage/home.ts';
import { isSameFolder, isWithin } from '../storage/paths.ts';
import { Refusal } from '../text/errors.ts';
import type { Context } from './command.ts';

type Caller = Pick<Context, 'env' | 'cwd'>;

/** The instance of that name; with none, the one that the environment, the registry or the current folder implies. */
export function chooseInstance(context: Caller, name?: string): InstanceEntry {
  const entries = entriesOf(readRegistry(context.env));
  if (name !== undefined) return named(entries, name);
  const implied = ofEnvironment(context, entries);
  if (implied) return implied;

  const here = entries.length === 1 ? entries : entries.filter((entry) => containsCurrentFolder(entry, context));
  if (here[0] && here.length === 1) return here[0];
  if (entries.length === 0) throw new Refusal('There is no instance yet. In a clone, run: ccloop init');
  throw new Refusal(`Name an instance: ${namesOf(here.length > 0 ? here : entries)}.`);
}

/** The instance of that name or of the environment's state dir, else all of them. */
export function chooseInstances(context: Caller, name?: string): InstanceEntry[] {
  const entries = entriesOf(readRegistry(context.env));
  const one = name === undefined ? ofEnvironment(context, entries) : named(entries, name);
  return one ? [one] : entries;
}

function named(entries: InstanceEntry[], name: string): InstanceEntry {
  const entry =
    entries.find((each) => each.name === name) ??
    entries.find((each) => each.name.toLowerCase() === name.toLowerCase());
  if (entry) return entry;
  const next = entries.length > 0 ? `The instances are: ${namesOf(entries)}.` : 'To make one, run: ccloop init';
  throw new Refusal(`There is no instance named "${name}". ${next}`);
}

/** A state dir need not be registered: a cron line that names one just works. */
function ofEnvironment({ env, cwd }: Caller, entries: InstanceEntry[]): InstanceEntry | undefined {
  const variable = ['CCLOOP_STATE_DIR', 'AI_DISPATCHER_STATE_DIR'].find((each) => env[each]);
  if (!variable) return undefined;
  const stateDir = resolve(cwd, expandTilde(env[variable] ?? '', env));
  const registered = entries.find((entry) => isSameFolder(entry.stateDir, stateDir));
  if (registered) return registered;
  if (existsSync(join(stateDir, '.env'))) return { name: basename(stateDir).replace(/^\./, ''), stateDir };
  throw new Refusal(`${variable} names ${stateDir}, which has no .env. Run: ccloop init --state-dir ${stateDir}`);
}

function containsCurrentFolder({ stateDir }: InstanceEntry, { env, cwd }: Caller): boolean {
  try {
    return isWithin(cwd, stateDir) || isWithin(cwd, loadSettings(stateDir, env).settings.WORKDIR);
  } catch {
    // One instance's bad .env must not keep the operator from another.
    return false;
  }
}

function namesOf(entries: InstanceEntry[]): string {
  return entries.map((entry) => entry.name).join(', ');
}
