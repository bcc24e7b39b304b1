import { existsSync, rmSync } from 'node:fs';
import type { Environment } from '../../processes/spawn.ts';
import type { ServiceState } from '../../setup/service-state.ts';
import { readText, writeText } from '../../storage/files.ts';
import { makeHome } from '../../storage/home.ts';
import { launchd } from './launchd.ts';
import { type ServiceManager, serviceOf } from './service.ts';
import { systemd } from './systemd.ts';

export const NATIVE_MANAGER = process.platform === 'darwin' ? launchd : systemd;

export interface ServiceStatus extends ServiceState {
  manager: ServiceManager['name'];
  file: string;
}

export async function serviceStatus(env: Environment, manager = NATIVE_MANAGER): Promise<ServiceStatus> {
  const service = serviceOf(env);
  const file = manager.file(service, env);
  const text = readText(file);
  const { variables, argv } = manager.readBack(text ?? '');
  const answers = await manager.answers(env);
  return {
    manager: manager.name,
    file,
    answers,
    installed: text !== undefined,
    running: answers && text !== undefined && (await manager.isRunning(service, env)),
    lingers: answers ? await manager.lingers(env) : undefined,
    path: variables.PATH,
    argv,
  };
}

/** Writes the file and starts the service. One that already runs from the same file is not disturbed. */
export async function installService(env: Environment, manager = NATIVE_MANAGER): Promise<void> {
  const service = serviceOf(env);
  const file = manager.file(service, env);
  const text = manager.render(service);
  const changed = readText(file) !== text;
  makeHome(env);
  if (changed) writeText(file, text, 0o644);
  await manager.start(service, env, changed);
}

/** False if there was none. */
export async function uninstallService(env: Environment, manager = NATIVE_MANAGER): Promise<boolean> {
  const service = serviceOf(env);
  const file = manager.file(service, env);
  if (!existsSync(file)) return false;
  if (await manager.answers(env)) await manager.stop(service, env);
  rmSync(file);
  return true;
}
