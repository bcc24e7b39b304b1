// Each notice is on disk until every channel has taken it.
import { createHash } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { withMutex } from '../locks/mutex.ts';
import { listFolder, writeText } from '../storage/files.ts';
import { readStoredOr, writeStored } from '../storage/stored.ts';
import { messageOf } from '../text/errors.ts';
import { DAY, doubling, isoTime, MINUTE, SECOND } from '../text/time.ts';
import { Channel, type Channels, channelsIn, Message, send } from './channels.ts';

export interface Notice extends Omit<Message, 'instance' | 'at'> {
  /** Names the event. A key is sent once, across restarts and processes. */
  key: string;
}

const Unsent = z.object({ message: Message, to: z.array(Channel), tries: z.number(), retryAt: z.number() });
type Unsent = z.infer<typeof Unsent>;

const LONGEST_WAIT = 10 * MINUTE;
const GIVE_UP_AFTER = 3 * DAY;

/** Tells the operator, after whatever is still unsent. Gives what went wrong, if anything did. */
export async function notify(channels: Channels, { key, ...notice }: Notice): Promise<string | undefined> {
  const { stateDir, instance } = channels;
  const to = channelsIn(channels);
  if (to.length === 0 || wasNotified(stateDir, key)) return undefined;
  return alone(stateDir, async () => {
    if (wasNotified(stateDir, key)) return [];
    const earlier = unsentIn(stateDir);
    const path = join(stateDir, 'unsent', `${hashOf(key)}.json`);
    const unsent = { message: { ...notice, instance, at: isoTime(Date.now()) }, to, tries: 0, retryAt: 0 };
    writeStored(path, unsent);
    writeText(markOf(stateDir, key), '');
    // A notice that a channel never takes must not keep this one from it.
    await sendAll(
      channels,
      earlier.filter((one) => one.path !== path),
    );
    return sendAll(channels, [{ path, ...unsent }]);
  });
}

/** Tries again those that are due. */
export async function sendUnsent(channels: Channels): Promise<string | undefined> {
  const due = () => unsentIn(channels.stateDir).filter(({ retryAt }) => retryAt <= Date.now());
  return due().length > 0 ? alone(channels.stateDir, () => sendAll(channels, due())) : undefined;
}

export function hasUnsent(stateDir: string): boolean {
  return listFolder(join(stateDir, 'unsent')).length > 0;
}

export function wasNotified(stateDir: string, key: string): boolean {
  return existsSync(markOf(stateDir, key));
}

/** A channel that fails is not asked for the rest, which would each wait for the deadline. */
async function sendAll(channels: Channels, all: (Unsent & { path: string })[]): Promise<string[]> {
  const problems = new Map<Channel, string>();
  const news: string[] = [];
  for (const { path, message, to, tries } of all) {
    const tried = to.filter((channel) => !problems.has(channel));
    const answers = await Promise.all(tried.map((channel) => send(channels, channel, message)));
    for (const [at, channel] of tried.entries()) {
      const problem = answers[at];
      if (problem) problems.set(channel, problem);
      if (problem && tries === 0) news.push(problem);
    }
    const left = to.filter((channel) => problems.has(channel));
    const isTooOld = Date.now() - Date.parse(message.at) > GIVE_UP_AFTER;
    if (left.length > 0 && isTooOld) news.push(`Gave up on the notification of ${message.at}.`);
    const retryAt = Date.now() + doubling(SECOND, tries + 1, LONGEST_WAIT);
    if (left.length === 0 || isTooOld) rmSync(path, { force: true });
    else writeStored(path, { message, to: left, tries: tries + 1, retryAt });
  }
  return news;
}

/** Oldest first. */
function unsentIn(stateDir: string): (Unsent & { path: string })[] {
  const folder = join(stateDir, 'unsent');
  return listFolder(folder)
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => {
      const path = join(folder, name);
      const unsent = readStoredOr(path, Unsent, () => {});
      return unsent ? [{ path, ...unsent }] : [];
    })
    .sort((a, b) => a.message.at.localeCompare(b.message.at));
}

function alone(stateDir: string, work: () => Promise<string[]>): Promise<string | undefined> {
  return withMutex(join(stateDir, 'locks/notifications'), work).then(
    (problems) => problems.join(' ') || undefined,
    (error: unknown) => `No notification was sent: ${messageOf(error)}`,
  );
}

function markOf(stateDir: string, key: string): string {
  return join(stateDir, 'notified', hashOf(key));
}

function hashOf(key: string): string {
  return createHash('sha256').update(key).digest('hex');
}
