// What people say to an agent while it runs.
import * as z from 'zod';
import { Spend } from './agent-result.ts';
import { feedbackOf, receiptsFor } from './feedback.ts';
import type { History } from './history.ts';

/** Past this, what arrives is feedback for the next run. */
export const MOST_RESTARTS = 20;

export const Message = z.object({
  id: z.string(),
  source: z.enum(['comment', 'review', 'inline']),
  author: z.string(),
  at: z.string(),
  text: z.string(),
  location: z.string().optional(),
  /** What a run that was given it records as answered. */
  receipts: z.array(z.string()),
  /** When ccloop learnt of it, by this machine's clock. */
  noticedAt: z.number(),
});
export type Message = z.infer<typeof Message>;

export const Corrections = z.object({
  /** How often the agent was stopped for a message. */
  restarts: z.number(),
  stoppedAt: z.string(),
  /** What it had used by then. */
  spend: Spend,
  /** All that it was given, and how many of those it is known to have read. */
  messages: z.array(Message),
  read: z.number(),
  /** Whether the conversation is known to hold the run's first prompt. */
  hasPrompt: z.boolean(),
  takenUpAt: z.string().optional(),
});
export type Corrections = z.infer<typeof Corrections>;

/** The requests of trusted people that a run with these receipts has not seen. */
export function messagesFor(history: History, seen: string[], now: number): Message[] {
  const receipts = receiptsFor(history);
  return feedbackOf({ ...history, answered: [...history.answered, ...seen] }, false).flatMap(
    ({ id, source, author, at, text, location }) => {
      if (source === 'checks' || source === 'findings') return [];
      const own = receipts.filter((receipt) => receipt === id || receipt.startsWith(`${id}#`));
      return { id, source, author, at, text, location, receipts: own, noticedAt: now };
    },
  );
}

export function authorsOf(messages: Message[]): string {
  return [...new Set(messages.map(({ author }) => author))].join(' and ');
}
