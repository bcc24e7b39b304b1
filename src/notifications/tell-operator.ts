import type { InstanceContext } from '../instances/context.ts';
import { type Notice, notify } from './channels.ts';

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
