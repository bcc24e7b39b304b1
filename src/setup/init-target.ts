// Which instance a call of init means, and what its `.env` says or will say. Nothing here writes or uses the network.

import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { hasDefault } from '../config/defaults.ts';
import { type KnownInstance, readInstance } from '../config/read-instance.ts';
import { entriesOf, homeOf, type InstanceEntry, readRegistry } from '../config/registry.ts';
import { type LoadedSettings, parseSettings, readAccountFile, type Settings } from '../config/settings.ts';
import type { Environment } from '../processes/spawn.ts';
import { listFolder, readLossyText } from '../storage/files.ts';
import { expandTilde } from '../storage/home.ts';
import { isSameFolder, isWithin } from '../storage/paths.ts';
import { Refusal } from '../text/errors.ts';
import { trackerOf } from '../trackers/registry.ts';
import type { TrackerFlags } from '../trackers/row.ts';
import { askGit, git, originOf } from './clone.ts';
import { oldStateDir } from './dispatcher.ts';
import { fitsFlags, newTrackerSettings, trackerForClone, type WantedTracker } from './init-tracker.ts';
import { envTemplate } from './templates.ts';

/** Paths are absolute, and values have been checked. */
export interface InitOptions {
  trackerFlags: TrackerFlags;
  workdir?: string;
  workerId?: string;
  claudeAccount?: string;
  baseBranch?: string;
  instance?: string;
  stateDir?: string;
  workerCmd?: string;
  cloneUrl?: string;
  service: boolean;
  dryRun?: boolean;
}

export interface Target extends InstanceEntry, LoadedSettings {
  envText: string;
  /** Whether `.env` has yet to be written. */
  isNew: boolean;
  isRegistered: boolean;
  needsClone: boolean;
  others: KnownInstance[];
}

interface Project {
  workdir: string;
  tracker: WantedTracker;
}

export async function findTarget(options: InitOptions, env: Environment, cwd: string): Promise<Target> {
  const registered = entriesOf(readRegistry(env)).map((entry) => readInstance(entry, env));
  const { stateDir, envText, isNew } = await findEnvFile(options, registered, env, cwd);
  const loaded = parseSettings(stateDir, envText, env);
  const own = registered.find((entry) => isSameFolder(entry.stateDir, stateDir));
  const others = registered.filter((entry) => entry !== own);
  const { WORKDIR } = loaded.settings;
  const { row, source } = trackerOf(loaded.settings);
  const repository = row.hasRemote ? source : undefined;
  const usual = isWithin(stateDir, join(homeOf(env), 'instances')) ? basename(stateDir) : asName(repository ?? WORKDIR);
  const name = own?.name ?? options.instance ?? firstFree(usual, (each) => others.some((o) => o.name === each));

  const namesake = others.find((entry) => entry.name === name);
  if (namesake)
    throw new Refusal(`The instance ${name} already lives in ${namesake.stateDir}. Choose another --instance.`);
  if (!fitsFlags(loaded.settings, options.trackerFlags)) {
    throw new Refusal(`${stateDir} is set up for ${repository ?? row.name}. Choose another --instance or --state-dir.`);
  }
  if (isWithin(stateDir, WORKDIR)) {
    throw new Refusal(`${stateDir} is inside the workdir, where an agent could commit it. Choose another --state-dir.`);
  }
  const needsClone = Boolean(options.cloneUrl) && listFolder(WORKDIR).length === 0;
  if (!needsClone) await topOfClone(WORKDIR, env);
  return { name, stateDir, ...loaded, envText, isNew, isRegistered: !!own, needsClone, others };
}

async function findEnvFile(options: InitOptions, registered: KnownInstance[], env: Environment, cwd: string) {
  const named = namedStateDir(options, registered, env);
  const ofNamed = named && readLossyText(join(named, '.env'));
  // A state dir that is set up says which project it is for, wherever init is called from.
  if (named && ofNamed !== undefined) return { stateDir: named, envText: ofNamed, isNew: false };

  const project = await findProject(options, env, cwd);
  const stateDir = named ?? stateDirFor(project, options, registered, env);
  const kept = readLossyText(join(stateDir, '.env'));
  return { stateDir, envText: kept ?? newEnvText(project, stateDir, options, env), isNew: kept === undefined };
}

function namedStateDir(options: InitOptions, registered: KnownInstance[], env: Environment): string | undefined {
  if (options.stateDir) return options.stateDir;
  if (options.instance) {
    const known = registered.find(({ name }) => name === options.instance);
    const usual = join(homeOf(env), 'instances', options.instance);
    const setUp = [usual, oldStateDir(options.instance, env)].find((dir) => existsSync(join(dir, '.env')));
    return known?.stateDir ?? setUp ?? usual;
  }
  const inherited = env.CCLOOP_STATE_DIR || env.AI_DISPATCHER_STATE_DIR;
  return inherited ? resolve(expandTilde(inherited, env)) : undefined;
}

async function findProject(options: InitOptions, env: Environment, cwd: string): Promise<Project> {
  const { cloneUrl, trackerFlags } = options;
  const folder = options.workdir ?? (cloneUrl ? join(cwd, asName(cloneUrl)) : cwd);
  const toClone = cloneUrl && listFolder(folder).length === 0;
  const workdir = toClone ? folder : await topOfClone(folder, env);
  const origin = toClone ? cloneUrl : await originOf(workdir, env);
  return { workdir, tracker: await trackerForClone(workdir, origin, trackerFlags, options.dryRun ? undefined : env) };
}

async function topOfClone(folder: string, env: Environment): Promise<string> {
  if (!existsSync(folder)) throw new Refusal(`${folder} does not exist. Pass --clone-url to clone it.`);
  const { ok, exitCode, stdout, stderr } = await git(folder, ['rev-parse', '--show-cdup'], env);
  if (exitCode === undefined) throw new Error(`git cannot run (${stderr.trim()}). Install git 2.38 or later.`);
  if (ok && (await askGit(folder, ['rev-parse', '--show-toplevel'], env))) return resolve(folder, stdout.trim());
  const cause = ok || stderr.includes('not a git repository') ? '' : ` (${stderr.trim()})`;
  throw new Refusal(`${folder} is not a git clone${cause}. Run init in one, or pass --workdir or --clone-url.`);
}

/** That of the instance that already serves this clone, else the first default one that is nobody else's. */
function stateDirFor(project: Project, options: InitOptions, registered: KnownInstance[], env: Environment): string {
  const serves = (settings?: Settings) =>
    settings !== undefined &&
    isSameFolder(settings.WORKDIR, project.workdir) &&
    fitsFlags(settings, options.trackerFlags);
  const serving = registered.filter(({ settings }) => serves(settings));
  const known = serving.find(({ settings }) => settings?.WORKER_ID === options.workerId) ?? serving[0];
  if (known) return known.stateDir;

  const dirOf = (name: string) =>
    registered.find((entry) => entry.name === name)?.stateDir ?? join(homeOf(env), 'instances', name);
  // One whose .env cannot be read may well be this project's: it is chosen, so that its fault is reported.
  const isAnothers = (name: string) => {
    const { settings } = readInstance({ name, stateDir: dirOf(name) }, env);
    return settings !== undefined && !serves(settings);
  };
  return dirOf(firstFree(asName(project.tracker.source ?? project.workdir), isAnothers));
}

function newEnvText({ workdir, tracker }: Project, stateDir: string, options: InitOptions, env: Environment): string {
  const wrapper = expandTilde('~/.local/bin/claude-account', env);
  const unlessShared = (name: string, value: string) => (hasDefault(name, env) ? undefined : value);
  return envTemplate({
    WORKER_ID: options.workerId ?? unlessShared('WORKER_ID', asName(hostname().split('.')[0] ?? '').toLowerCase()),
    WORKDIR: workdir,
    ...newTrackerSettings(tracker, stateDir),
    CLAUDE_CMD: options.workerCmd ?? unlessShared('CLAUDE_CMD', existsSync(wrapper) ? wrapper : 'claude'),
    // The workdir's account file would win over the one that init writes.
    CLAUDE_ACCOUNT: readAccountFile(workdir) && options.claudeAccount,
  });
}

function asName(path: string): string {
  const plain = basename(path, '.git').replace(/[^\p{L}\p{N}._-]+/gu, '-');
  return plain.replace(/^[._-]+/, '').slice(0, 50) || 'main';
}

function firstFree(name: string, isTaken: (name: string) => boolean): string {
  let free = name;
  for (let suffix = 2; isTaken(free); suffix++) free = `${name}-${suffix}`;
  return free;
}
