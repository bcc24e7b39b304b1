import { type InstanceEntry, readRegistry } from '../config/registry.ts';
import { Instance } from '../instances/instance.ts';
import { PlainHost } from '../instances/plain-host.ts';
import type { LogLine } from '../overview/rows.ts';
import type { Context } from './command.ts';

/** Opens an instance in this process, for one command that has no supervisor to ask. */
export async function withStandaloneInstance<T>(
  { env }: Context,
  entry: InstanceEntry,
  use: (instance: Instance) => Promise<T>,
  log: (line: LogLine) => void = () => {},
): Promise<T> {
  const config = readRegistry(env);
  const host = new PlainHost(env, () => config, log);
  const instance = new Instance(entry, host);
  try {
    return await use(instance);
  } finally {
    await instance.close();
    await host.close();
  }
}
