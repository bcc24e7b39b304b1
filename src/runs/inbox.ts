// A run's messages, a file each, because the process that learns of one need not be the one that drives the run.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { InstanceContext } from '../instances/context.ts';
import { pastLog } from '../logs/past.ts';
import { listFolder } from '../storage/files.ts';
import { readStoredOr, writeStored } from '../storage/stored.ts';
import { fingerprint } from '../text/fingerprint.ts';
import { Message, MOST_RESTARTS, messagesFor } from '../workflow/corrections.ts';
import type { History } from '../workflow/history.ts';
import { type Run, wantsAccount } from '../workflow/run.ts';
import { commentingIn, commentsOfAgent } from './own-comments.ts';
import { runDir } from './run-store.ts';

export function takesMessages(run: Run): boolean {
  return run.role === 'author' && wantsAccount(run) && (run.corrections?.restarts ?? 0) < MOST_RESTARTS;
}

/** Puts the new requests on the run's task into its inbox, and gives them. */
export function fillInbox(context: InstanceContext, run: Run, history: History): Message[] {
  const found = takesMessages(run) ? messagesFor(history, run.remarks, Date.now()) : [];
  if (found.length === 0) return [];
  const commenting = commentingIn(pastLog([context], { run: run.id }, Number.POSITIVE_INFINITY));
  const own = commentsOfAgent(commenting, history, run.remarks);
  const messages = found.filter(({ id }) => !own.includes(id));
  for (const message of messages) {
    const path = join(inboxOf(context.stateDir, run), `${fingerprint(message.receipts.join())}.json`);
    if (!existsSync(path)) writeStored(path, message);
  }
  return messages;
}

/** Oldest first. A message is unread until the run's record has its receipts, so a crash neither loses nor repeats it. */
export function unreadMessages(stateDir: string, run: Run): Message[] {
  const inbox = inboxOf(stateDir, run);
  if (!takesMessages(run) || !existsSync(inbox)) return [];
  return listFolder(inbox)
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => readStoredOr(join(inbox, name), Message, () => {}) ?? [])
    .filter(({ receipts }) => !receipts.every((receipt) => run.remarks.includes(receipt)))
    .sort((a, b) => a.noticedAt - b.noticedAt || a.id.localeCompare(b.id, 'en', { numeric: true }));
}

/** What has become of all that was sent to a run. */
export function fateOfMessages(stateDir: string, run: Run | undefined): 'on-its-way' | 'taken-up' | 'too-late' {
  if (!run) return 'too-late';
  const { corrections, phase } = run;
  if (!wantsAccount(run)) {
    const unread = unreadMessages(stateDir, { ...run, phase: 'launching' });
    return unread.length === 0 && corrections?.takenUpAt ? 'taken-up' : 'too-late';
  }
  const isRead = phase === 'running' && (!corrections || corrections.takenUpAt);
  return isRead && unreadMessages(stateDir, run).length === 0 ? 'taken-up' : 'on-its-way';
}

function inboxOf(stateDir: string, { id }: Run): string {
  return join(runDir(stateDir, id), 'inbox');
}
