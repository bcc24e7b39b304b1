import * as z from 'zod';
import { NO_SPEND, type SessionTotals, type Spend } from '../../workflow/agent-result.ts';
import { readJsonLine } from '../events.ts';
import type { Estimate, Tokens } from '../prices.ts';

const count = z.number().nonnegative().catch(0);

/** A thread's running totals. */
export const Usage = z.object({
  input_tokens: count,
  cached_input_tokens: count,
  cache_write_input_tokens: count,
  output_tokens: count,
});
type Usage = z.infer<typeof Usage>;

const SessionRecord = z.discriminatedUnion('type', [
  z.object({ type: z.literal('turn_context'), payload: z.object({ model: z.string() }) }),
  // Written as soon as a reply ends. The next kind follows only after its tool calls, but older versions have no other.
  z.object({ type: z.literal('token_usage_record'), payload: z.object({ thread_token_usage: Usage }) }),
  z.object({ type: z.literal('event_msg'), payload: z.object({ info: z.object({ total_token_usage: Usage }) }) }),
]);

/**
 * Counts what one process used. Codex reports no cost, and its stream has tokens only at the end of a turn that went
 * well. Its session file has them after each reply, and the model too.
 */
export class Meter {
  readonly #before: SessionTotals;
  readonly #estimate: Estimate;
  #model?: string;
  sessionTotals: SessionTotals;

  constructor(before: SessionTotals | undefined, estimate: Estimate) {
    this.#before = before ?? NO_SPEND;
    this.#estimate = estimate;
    this.sessionTotals = this.#before;
  }

  count(usage: Usage): void {
    this.sessionTotals = {
      ...NO_SPEND,
      inputTokens: usage.input_tokens,
      outputTokens: usage.output_tokens,
      cacheReadTokens: usage.cached_input_tokens,
      cacheWriteTokens: usage.cache_write_input_tokens,
    };
  }

  readSessionLine(line: string): void {
    readJsonLine(line, SessionRecord, ({ type, payload }) => {
      if (type === 'turn_context') this.#model = payload.model;
      else {
        const usage = type === 'event_msg' ? payload.info.total_token_usage : payload.thread_token_usage;
        // The file begins with the thread's earlier runs.
        if (usage.input_tokens > this.sessionTotals.inputTokens) this.count(usage);
      }
      return [];
    });
  }

  spend(turns: number): Spend {
    // Totals below the earlier ones belong to a new thread.
    const before: Tokens = this.sessionTotals.inputTokens >= this.#before.inputTokens ? this.#before : NO_SPEND;
    const added = (key: keyof Tokens) => Math.max(0, (this.sessionTotals[key] ?? 0) - (before[key] ?? 0));
    const tokens = { inputTokens: added('inputTokens'), outputTokens: added('outputTokens') };
    // Totals that were stored without cached tokens would make the whole thread's look like this run's.
    const cached = (key: keyof Tokens) => Math.min(added(key), tokens.inputTokens);
    const costUsd = this.#estimate(
      { ...tokens, cacheReadTokens: cached('cacheReadTokens'), cacheWriteTokens: cached('cacheWriteTokens') },
      this.#model,
    );
    return { turns, ...tokens, costUsd, estimatedUsd: costUsd };
  }
}
