import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Proxies } from '../http/proxies.ts';
import { type Environment, runShell } from '../processes/spawn.ts';
import { hasCode, messageOf } from '../text/errors.ts';
import { isoTime, SECOND } from '../text/time.ts';
import { tail } from '../text/words.ts';

export interface Channels {
  stateDir: string;
  instance: string;
  command?: string;
  webhookUrl?: string;
  env: Environment;
}

export interface Notice {
  /** Names the event. A key is sent once, across restarts and processes. */
  key: string;
  event: 'review' | 'question' | 'stuck' | 'parked' | 'budget' | 'base' | 'digest' | 'held';
  text: string;
  task?: string;
  url?: string;
}

const DEADLINE = 15 * SECOND;

/** Tells the operator. Gives what went wrong, if anything did; a notice that fails is not sent again. */
export async function notify(channels: Channels, { key, ...notice }: Notice): Promise<string | undefined> {
  const { stateDir, instance, command, webhookUrl, env } = channels;
  if (!command && !webhookUrl) return undefined;
  try {
    if (!isFirstTime(stateDir, key)) return undefined;
    const message = { ...notice, instance, at: isoTime(Date.now()) };
    const problems = await Promise.all([
      command && tellCommand(command, message, { cwd: stateDir, env }),
      webhookUrl && tellWebhook(webhookUrl, { ...message, text: slackText(notice) }, env),
    ]);
    return problems.filter(Boolean).join(' ') || undefined;
  } catch (error) {
    return `No notification was sent: ${messageOf(error)}`;
  }
}

function isFirstTime(stateDir: string, key: string): boolean {
  const folder = join(stateDir, 'notified');
  mkdirSync(folder, { recursive: true });
  try {
    writeFileSync(join(folder, createHash('sha256').update(key).digest('hex')), '', { flag: 'wx' });
    return true;
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false;
    throw error;
  }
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
function slackText({ text, url }: Pick<Notice, 'text' | 'url'>): string {
  const whole = url && !text.includes(url) ? `${text}\n${url}` : text;
  return whole.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
