import type { Site } from '../instances/context.ts';
import { appendToLedger } from '../ledger/instance-ledger.ts';
import { messageOf } from '../text/errors.ts';
import { type Notice, notify } from './channels.ts';

export type Scribe = Pick<Site, 'stateDir' | 'log'> & { settings: { WORKER_ID: string } };

/** The ledger is a record and decides nothing, so a fault in it is reported and stops no work. */
export async function enterInLedger(
  site: Scribe,
  action: string,
  requestId: string,
  params: Record<string, string | number | undefined>,
): Promise<void> {
  try {
    await appendToLedger(site.stateDir, { action, requestId, actor: site.settings.WORKER_ID, params });
  } catch (error) {
    site.log('warn', `The ledger lacks an event (${action}): ${messageOf(error)}`);
  }
}

export async function tellOperator(site: Site, notice: Notice): Promise<void> {
  const { name: instance, stateDir, settings, env } = site;
  const channels = {
    instance,
    stateDir,
    env,
    command: settings.NOTIFY_COMMAND,
    webhookUrl: settings.NOTIFY_WEBHOOK_URL,
  };
  const problem = await notify(channels, { ...notice, text: site.hide(`${instance}: ${notice.text}`) });
  if (problem) site.log('warn', problem);
}
