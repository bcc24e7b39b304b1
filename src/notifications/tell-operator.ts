import type { Settings } from '../config/settings.ts';
import type { InstanceContext } from '../instances/context.ts';
import type { Channels } from './channels.ts';
import { type Notice, notify, sendUnsent } from './outbox.ts';

/** As much of an instance as it takes to send a notice. One whose settings are broken still has this. */
export interface Sender extends Pick<InstanceContext, 'name' | 'stateDir' | 'env' | 'hide' | 'log'> {
  settings: Pick<Settings, 'NOTIFY_COMMAND' | 'NOTIFY_WEBHOOK_URL'>;
}

export async function tellOperator(sender: Sender, notice: Notice): Promise<void> {
  const problem = await notify(channelsOf(sender), { ...notice, text: sender.hide(`${sender.name}: ${notice.text}`) });
  if (problem) sender.log('warn', problem);
}

export async function retryNotices(sender: Sender): Promise<void> {
  const problem = await sendUnsent(channelsOf(sender));
  if (problem) sender.log('warn', problem);
}

function channelsOf({ name: instance, stateDir, settings, env }: Sender): Channels {
  return { instance, stateDir, env, command: settings.NOTIFY_COMMAND, webhookUrl: settings.NOTIFY_WEBHOOK_URL };
}
