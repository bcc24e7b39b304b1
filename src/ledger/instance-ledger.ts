import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { withMutex } from '../locks/mutex.ts';
import { readStored } from '../storage/stored.ts';
import { isoTime } from '../text/time.ts';
import { type Entry, eventAfter, Head, headFault, NO_EVENTS, parseJson, readChain, sha256 } from './chain.ts';
import { commit, inspect, JOURNAL, rollForward } from './ledger.ts';

const HEAD = 'ledger/head.json';

/**
 * Records one thing that the instance did; the same request id again writes nothing. It never reads the ledger, so
 * its cost is flat, and damage there stops no work: the chain goes on from the head, and the audit shows the break.
 */
export async function appendToLedger(stateDir: string, entry: Omit<Entry, 'facts'>): Promise<void> {
  const request = sha256(entry.requestId);
  const receipt = `ledger/requests/${request.slice(0, 2)}/${request.slice(2, 32)}`;
  await withMutex(join(stateDir, 'ledger/lock'), () => {
    rollForward(stateDir);
    if (existsSync(join(stateDir, receipt))) return;
    const event = eventAfter(readStored(join(stateDir, HEAD), Head) ?? NO_EVENTS, isoTime(Date.now()), entry);
    const head = `${JSON.stringify({ v: 1, seq: event.seq, hash: event.hash })}\n`;
    commit(stateDir, event, { [HEAD]: head, [receipt]: '' });
  });
}

export function auditLedger(stateDir: string): { events: number; faults: string[] } {
  return inspect(stateDir, [HEAD], (seen) => {
    const { events, fault } = readChain(seen.events);
    const head = seen.files[HEAD] === undefined ? NO_EVENTS : Head.safeParse(parseJson(seen.files[HEAD])).data;
    const faults = [
      fault ?? (head ? headFault(events, head, HEAD) : `${HEAD} is damaged`),
      seen.journal === 'damaged' ? `${JOURNAL} is damaged` : undefined,
    ];
    return { events: events.length, faults: faults.filter((found) => found !== undefined) };
  });
}
