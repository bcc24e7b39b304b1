import * as z from 'zod';
import { NO_SPEND, type Spend, totalSpend } from '../../workflow/agent-result.ts';
import { readJsonLine } from '../events.ts';
import type { Estimate } from '../prices.ts';

const count = z.number().nonnegative().catch(0);

export const Stats = z.object({
  models: z.record(z.string(), z.object({ input_tokens: count, cached: count, total_tokens: count })),
});

const Reply = z.object({
  id: z.string(),
  timestamp: z.string(),
  model: z.string(),
  tokens: z.object({ input: count, cached: count, total: count }),
});

const MOST_REPLIES = 100;

/** Counts what one process used. The stream has tokens only in its result; the session file has them for each reply. */
export class Meter {
  readonly #estimate: Estimate;
  /** By id, since a reply is written again whenever one of its tool calls changes. */
  readonly #replies = new Map<string | undefined, Spend>();
  /** Those of them that are long over, added up. */
  #older = NO_SPEND;
  #reported?: Spend[];

  constructor(estimate: Estimate) {
    this.#estimate = estimate;
  }

  countResult({ models }: z.infer<typeof Stats>): void {
    this.#reported = Object.entries(models).map(([model, { input_tokens, cached, total_tokens }]) =>
      this.#priced(model, { input: input_tokens, cached, total: total_tokens }),
    );
  }

  /** The file begins with the conversation's earlier runs. */
  readSessionLine(line: string, startedAt: string): void {
    readJsonLine(line, Reply, ({ id, timestamp, model, tokens }) => {
      if (timestamp >= startedAt) this.#replies.set(id, this.#priced(model, tokens));
      return [];
    });
    if (this.#replies.size <= MOST_REPLIES) return;
    const [oldest] = this.#replies.keys();
    this.#older = totalSpend([this.#older, this.#replies.get(oldest) ?? NO_SPEND]);
    this.#replies.delete(oldest);
  }

  spend(turns: number): Spend {
    return { ...totalSpend(this.#reported ?? [this.#older, ...this.#replies.values()]), turns };
  }

  /** Thinking is paid for as output, and is counted only in the total. */
  #priced(model: string, { input, cached, total }: z.infer<typeof Reply>['tokens']): Spend {
    const tokens = { inputTokens: input, outputTokens: Math.max(0, total - input) };
    const costUsd = this.#estimate({ ...tokens, cacheReadTokens: cached }, model);
    return { ...NO_SPEND, ...tokens, costUsd, estimatedUsd: costUsd };
  }
}
