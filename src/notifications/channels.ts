import * as z from 'zod';
import { Proxies } from '../http/proxies.ts';
import { type Environment, runShell } from '../processes/spawn.ts';
import { messageOf } from '../text/errors.ts';
import { SECOND } from '../text/time.ts';
import { tail } from '../text/words.ts';

export interface Channels {
  stateDir: string;
  instance: string;
  command?: string;
  webhookUrl?: string;
  env: Environment;
}

export const Message = z.object({
  event: z.enum(['review', 'question', 'stuck', 'parked', 'budget', 'base', 'digest', 'held', 'halted', 'resumed']),
  text: z.string(),
  task: z.string().optional(),
  url: z.string().optional(),
  instance: z.string(),
  at: z.string(),
});
export type Message = z.infer<typeof Message>;

export const Channel = z.enum(['command', 'webhook']);
export type Channel = z.infer<typeof Channel>;

const DEADLINE = 15 * SECOND;

export function channelsIn({ command, webhookUrl }: Channels): Channel[] {
  return Channel.options.filter((channel) => (channel === 'command' ? command : webhookUrl));
}

/** Gives what went wrong, if anything did. A channel that is no longer set takes anything. */
export async function send(channels: Channels, channel: Channel, message: Message): Promise<string | undefined> {
  const { stateDir, command, webhookUrl, env } = channels;
  if (channel === 'command') return command && tellCommand(command, message, { cwd: stateDir, env });
  return webhookUrl && tellWebhook(webhookUrl, { ...message, text: slackText(message) }, env);
}

async function tellCommand(command: string, message: object, where: { cwd: string; env: Environment }) {
  const input = `${JSON.stringify(message)}\n`;
  const { ok, exitCode, stderr } = await runShell(command, { ...where, input, timeoutMs: DEADLINE });
  return ok ? undefined : `NOTIFY_COMMAND failed: ${tail(stderr.trim(), 300) || `exit code ${exitCode}`}`;
}

/** The URL is a secret, so no problem repeats it. */
async function tellWebhook(url: string, message: object, env: Environment) {
  try {
    const response = await new Proxies(env).fetch(new URL(url), {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(message),
      signal: AbortSignal.timeout(DEADLINE),
    });
    await response.body?.cancel();
    return response.ok ? undefined : `NOTIFY_WEBHOOK_URL answered ${response.status}.`;
  } catch (error) {
    return `NOTIFY_WEBHOOK_URL could not be reached: ${messageOf(error).replaceAll(url, 'the URL')}`;
  }
}

/** Escaped, so that a title holding `<!channel>` calls nobody. */
function slackText({ text, url }: Message): string {
  const whole = url && !text.includes(url) ? `${text}\n${url}` : text;
  return whole.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
