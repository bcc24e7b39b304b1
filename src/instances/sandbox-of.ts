import type { Environment } from '../processes/spawn.ts';
import { Sandbox } from '../sandbox/sandbox.ts';
import type { Settings } from './config/settings.ts';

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
    env,
  });
}
