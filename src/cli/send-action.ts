import type { InstanceEntry } from '../config/registry.ts';
import type { ActionResult, InstanceAction } from '../operator/actions.ts';
import { plainText } from '../text/terminal-text.ts';
import { askInstance } from './ask-instance.ts';
import { type Context, printJson } from './command.ts';
import { withProgress } from './progress.ts';

/** After these there is work to do, and somebody has to tick for it. */
const QUEUEING: readonly InstanceAction['type'][] = ['add', 'reopen', 'unblock', 'unpause', 'reject'];

/** Does an operator's action, through the supervisor or without one. */
export function send(context: Context, entry: InstanceEntry, action: InstanceAction): Promise<ActionResult> {
  return withProgress(`Asking ${entry.name}`, () => sendQuietly(context, entry, action));
}

export function sendQuietly(context: Context, entry: InstanceEntry, action: InstanceAction): Promise<ActionResult> {
  return askInstance(context, entry, 'act', action, async (instance) => {
    const result = await instance.act(action);
    if (QUEUEING.includes(action.type) && process.stderr.isTTY) {
      context.warn('No supervisor is running, so it waits for `ccloop supervise` or `ccloop tick`.');
    }
    return result;
  });
}

export async function perform(
  context: Context,
  entry: InstanceEntry,
  action: InstanceAction,
  json?: boolean,
): Promise<void> {
  const result = await send(context, entry, action);
  if (json) printJson(context, result);
  else context.print(plainText(result.message));
}
