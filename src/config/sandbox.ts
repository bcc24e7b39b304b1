import { NAMED_AGENTS } from '../agents/registry.ts';
import type { Environment } from '../processes/spawn.ts';
import { orNothing } from '../sandbox/links.ts';
import { Sandbox } from '../sandbox/sandbox.ts';
import { expandTilde } from '../storage/home.ts';
import { trackerFolders } from '../trackers/registry.ts';
import { homeOf, readRegistry } from './registry.ts';
import type { Settings } from './settings.ts';

export function sandboxOf(stateDir: string, settings: Settings, env: Environment): Sandbox {
  return new Sandbox({
    isOn: settings.SANDBOX,
    read: settings.SANDBOX_READ,
    write: settings.SANDBOX_WRITE,
    ports: settings.SANDBOX_PORTS,
    network: settings.SANDBOX_NETWORK,
    hosts: settings.SANDBOX_HOSTS,
    stateDir,
    workdir: settings.WORKDIR,
    hidden: () => hiddenFolders(settings, env),
    env,
  });
}

function hiddenFolders(settings: Settings, env: Environment): string[] {
  // Whoever reads the registry for its own sake reports a bad one, and no run starts on it.
  const { instances = {}, accounts = {} } = orNothing(() => readRegistry(env)) ?? {};
  const home = homeOf(env);
  return [
    ...[home, ...trackerFolders(settings), settings.CLAUDE_ACCOUNT_LOCK_DIR],
    ...Object.values(instances).flatMap(({ stateDir }) => (stateDir.startsWith(`${home}/`) ? [] : stateDir)),
    ...Object.values(accounts).map(({ configDir }) => configDir),
    ...NAMED_AGENTS.flatMap(({ login }) => login.homePaths).map((path) => expandTilde(`~/${path}`, env)),
  ].filter((path) => path !== undefined);
}
