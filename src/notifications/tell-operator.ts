import type { InstanceContext } from '../instances/context.ts';
import { appendToLedger } from '../ledger/instance-ledger.ts';
import { messageOf } from '../text/errors.ts';
import { type Notice, notify } from './channels.ts';

export type LedgerWriter = Pick<InstanceContext, 'stateDir' | 'log'> & { settings: { WORKER_ID: string } };

/** The ledger is a record and decides nothing, so a fault in it is reported and stops no work. */
export async function enterInLedger(
  context: LedgerWriter,
  action: string,
  requestId: string,
  params: Record<string, string | number | undefined>,
): Promise<void> {
  try {
    await appendToLedger(context.stateDir, { action, requestId, actor: context.settings.WORKER_ID, params });
  } catch (error) {
    context.log('warn', `The ledger lacks an event (${action}): ${messageOf(error)}`);
  }
}

export async function tellOperator(context: InstanceContext, notice: Notice): Promise<void> {
  const { name: instance, stateDir, settings, env } = context;
  const channels = {
    instance,
    stateDir,
    env,
    command: settings.NOTIFY_COMMAND,
    webhookUrl: settings.NOTIFY_WEBHOOK_URL,
  };
  const problem = await notify(channels, { ...notice, text: context.hide(`${instance}: ${notice.text}`) });
  if (problem) context.log('warn', problem);
}
