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

interface Use {
  model: string;
  input: number;
  cached: number;
  /** Thinking is paid for as output, and is counted only here. */
  total: number;
}

/** Counts what one process used. The stream has tokens only in its result; the session file has them for each reply. */
export class Meter {
  readonly #estimate: Estimate;
  /** By id, since a reply is written again whenever one of its tool calls changes. */
  readonly #replies = new Map<string, Use>();
  #reported?: Use[];

  constructor(estimate: Estimate) {
    this.#estimate = estimate;
  }

  countResult({ models }: z.infer<typeof Stats>): void {
    this.#reported = Object.entries(models).map(([model, { input_tokens, cached, total_tokens }]) => ({
      model,
      input: input_tokens,
      cached,
      total: total_tokens,
    }));
  }

  /** The file begins with the conversation's earlier runs. */
  readSessionLine(line: string, startedAt: string): void {
    readJsonLine(line, Reply, ({ id, timestamp, model, tokens }) => {
      if (timestamp >= startedAt) this.#replies.set(id, { model, ...tokens });
      return [];
    });
  }

  spend(turns: number): Spend {
    const spends = (this.#reported ?? [...this.#replies.values()]).map(({ model, input, cached, total }) => {
      const tokens = { inputTokens: input, outputTokens: Math.max(0, total - input) };
      const costUsd = this.#estimate({ ...tokens, cacheReadTokens: cached }, model);
      return { ...NO_SPEND, ...tokens, costUsd, estimatedUsd: costUsd };
    });
    return { ...totalSpend(spends), turns };
  }
}
