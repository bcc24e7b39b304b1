import type { InstanceContext } from '../instances/context.ts';
import { messageOf } from '../text/errors.ts';
import { appendToLedger } from './instance-ledger.ts';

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
