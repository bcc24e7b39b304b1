import { type InstanceEntry, readRegistry } from '../config/registry.ts';
import { type Client, connect } from '../supervisor/client.ts';
import { plainText } from '../text/terminal-text.ts';
import type { ActionResult, InstanceAction } from '../workflow/overview.ts';
import { type Context, printJson } from './command.ts';
import { withProgress } from './progress.ts';

/** After these there is work to do, and somebody has to tick for it. */
const QUEUEING: readonly InstanceAction['type'][] = ['add', 'reopen', 'unblock', 'unpause'];

/** The supervisor, if one runs and has this instance. A state dir that is not registered is never the supervisor's. */
export async function supervisorOf({ env }: Context, { name, stateDir }: InstanceEntry): Promise<Client | undefined> {
  return readRegistry(env).instances[name]?.stateDir === stateDir ? connect(env) : undefined;
}

/** Does an operator's action, through the supervisor or without one, and prints the result. */
export async function perform(context: Context, entry: InstanceEntry, action: InstanceAction, json?: boolean) {
  const supervisor = await supervisorOf(context, entry);
  const result = await withProgress(`Asking ${entry.name}`, (): Promise<ActionResult> => {
    if (supervisor) return supervisor.call('act', action).finally(() => supervisor.close());
    return import('./standalone-instance.ts').then(({ withStandaloneInstance }) =>
      withStandaloneInstance(context, entry, (instance) => instance.act(action)),
    );
  });
  if (json) return printJson(context, result);
  context.print(plainText(result.message));
  if (!supervisor && QUEUEING.includes(action.type) && process.stderr.isTTY) {
    context.warn('No supervisor is running, so it waits for `ccloop supervise` or `ccloop tick`.');
  }
}
