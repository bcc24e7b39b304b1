import { createHash } from 'node:crypto';
import * as z from 'zod';

const Fields = z.record(z.string(), z.unknown());

export const LedgerEvent = z.strictObject({
  v: z.literal(1),
  seq: z.number(),
  at: z.string(),
  action: z.string(),
  actor: z.string(),
  requestId: z.string(),
  /** What was asked for. The same request has the same parameters. */
  params: Fields,
  /** What was found when it was granted. */
  facts: Fields.optional(),
  prev: z.string(),
  hash: z.string(),
});
export type LedgerEvent = z.infer<typeof LedgerEvent>;
export type Entry = Pick<LedgerEvent, 'action' | 'actor' | 'requestId' | 'params' | 'facts'>;

/** Where a chain ends. It is also kept outside the ledger, which is how a cut tail shows. */
export const Head = z.object({ seq: z.number(), hash: z.string() });
export type Head = z.infer<typeof Head>;
export const NO_EVENTS: Head = { seq: 0, hash: '0'.repeat(64) };

export function eventAfter(head: Head, at: string, entry: Entry): LedgerEvent {
  const { action, actor, requestId, params, facts } = entry;
  const unsealed = { v: 1 as const, seq: head.seq + 1, at, action, actor, requestId, params, facts, prev: head.hash };
  return { ...unsealed, hash: fingerprint(unsealed) };
}

/** The events up to the first one that does not verify, and what is wrong with that one. */
export function readChain(text: string): { events: LedgerEvent[]; fault?: string } {
  const events: LedgerEvent[] = [];
  const lines = text.split('\n');
  const unended = lines.pop();
  const broken = (problem: string) => ({ events, fault: `events.jsonl line ${events.length + 1} ${problem}` });
  for (const line of lines) {
    const event = LedgerEvent.safeParse(parseJson(line)).data;
    if (!event) return broken('is not an event that this version of ccloop wrote');
    const { hash, ...unsealed } = event;
    const head = events.at(-1) ?? NO_EVENTS;
    if (hash !== fingerprint(unsealed)) return broken('was edited: it does not match its hash');
    if (event.seq !== head.seq + 1 || event.prev !== head.hash) return broken('does not follow the line before it');
    events.push(event);
  }
  return unended ? broken('is cut short') : { events };
}

/** What is wrong if a sound chain does not end where `file` says that it does. */
export function headFault(events: LedgerEvent[], head: Head, file: string): string | undefined {
  const last = events.at(-1) ?? NO_EVENTS;
  if (last.seq === head.seq && last.hash === head.hash) return undefined;
  if (last.seq === 0) return `events.jsonl is missing or empty, but ${file} has seen event ${head.seq}`;
  if (last.seq < head.seq)
    return `events.jsonl was cut: it ends at event ${last.seq}, but ${file} has seen ${head.seq}`;
  return `events.jsonl does not end at the event that ${file} names`;
}

/** The SHA-256 of canonical JSON: no spaces, and keys in one order. */
export function fingerprint(value: unknown): string {
  const sorted = (_: string, part: unknown) =>
    part && typeof part === 'object' && !Array.isArray(part)
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part;
  return sha256(JSON.stringify(value ?? null, sorted));
}

export function sha256(data: string | Uint8Array): string {
  return createHash('sha256').update(data).digest('hex');
}

/** Nothing for what is not JSON: to a verifier that is a finding, not an error. */
export function parseJson(text: string | undefined): unknown {
  try {
    return JSON.parse(text ?? '');
  } catch {
    return undefined;
  }
}
