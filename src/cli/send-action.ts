import type { InstanceEntry } from '../config/registry.ts';
import { plainText } from '../text/terminal-text.ts';
import type { InstanceAction } from '../workflow/overview.ts';
import { askInstance } from './ask-instance.ts';
import { type Context, printJson } from './command.ts';
import { withProgress } from './progress.ts';

/** After these there is work to do, and somebody has to tick for it. */
const QUEUEING: readonly InstanceAction['type'][] = ['add', 'reopen', 'unblock', 'unpause'];

/** Does an operator's action, through the supervisor or without one, and prints the result. */
export async function perform(context: Context, entry: InstanceEntry, action: InstanceAction, json?: boolean) {
  let isAlone = false;
  const result = await withProgress(`Asking ${entry.name}`, () =>
    askInstance(context, entry, 'act', action, (instance) => {
      isAlone = true;
      return instance.act(action);
    }),
  );
  if (json) return printJson(context, result);
  context.print(plainText(result.message));
  if (isAlone && QUEUEING.includes(action.type) && process.stderr.isTTY) {
    context.warn('No supervisor is running, so it waits for `ccloop supervise` or `ccloop tick`.');
  }
}
