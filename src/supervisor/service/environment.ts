import type { Environment } from '../../processes/spawn.ts';
import { readText } from '../../storage/files.ts';
import { NATIVE_MANAGER } from './install.ts';
import { serviceOf } from './service.ts';
import { neededNames } from './variables.ts';

/** Both managers set these for every service. */
const OF_THE_USER = ['HOME', 'USER', 'LOGNAME', 'SHELL'];

export interface ServiceEnvironment {
  /** All that the supervisor starts with. Each instance's `.env` is read over it. */
  env: Environment;
  /** The shell's proxy, model, cloud, certificate and git variables that the service lacks, or has otherwise. */
  differing: string[];
}

/** The environment of the installed service, or else of one that this shell would install. */
export async function serviceEnvironment(shell: Environment, manager = NATIVE_MANAGER): Promise<ServiceEnvironment> {
  const service = serviceOf(shell);
  const installed = readText(manager.file(service, shell));
  const env: Environment = {
    ...Object.fromEntries(OF_THE_USER.flatMap((name) => (shell[name] ? [[name, shell[name]]] : []))),
    ...(await manager.inherited(shell)),
    ...(installed === undefined ? service : manager.readBack(installed)).variables,
  };
  return { env, differing: neededNames(shell).filter((name) => env[name] !== shell[name]) };
}
