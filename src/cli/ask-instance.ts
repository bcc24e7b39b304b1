import { type InstanceEntry, readRegistry } from '../config/registry.ts';
import type { Instance } from '../instances/instance.ts';
import { type Client, connect } from '../supervisor/client.ts';
import type { Method, Params, Result } from '../supervisor/protocol.ts';
import type { Context } from './command.ts';

/** The supervisor, if one runs and has this instance. A state dir that is not registered is never the supervisor's. */
export async function supervisorOf({ env }: Context, { name, stateDir }: InstanceEntry): Promise<Client | undefined> {
  return readRegistry(env).instances[name]?.stateDir === stateDir ? connect(env) : undefined;
}

/** Calls the supervisor's method, or with none running does the same `alone`, in this process. */
export async function askInstance<M extends Method>(
  context: Context,
  entry: InstanceEntry,
  method: M,
  params: Params<M>,
  alone: (instance: Instance) => Promise<Result<M>>,
): Promise<Result<M>> {
  const supervisor = await supervisorOf(context, entry);
  if (supervisor) return supervisor.call(method, params).finally(() => supervisor.close());
  return (await import('./standalone-instance.ts')).withStandaloneInstance(context, entry, alone);
}
