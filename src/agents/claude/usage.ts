import { isoTime, SECOND } from '../../text/time.ts';
import { NO_SPEND, type Spend, totalSpend, type UsageWindows } from '../../workflow/agent-result.ts';
import { type Estimate, tokensIn } from '../prices.ts';
import type { Limits, Message, Result } from './stream.ts';

const MOST_REPLIES = 100;

/**
 * Counts what one process used. Claude Code reports a cost only in a result, so the replies since the last one are
 * estimated. Its own totals run on across resumes, and a later run's include those replies.
 */
export class Meter {
  readonly #before: Spend | undefined;
  readonly #estimate: Estimate;
  #reported = NO_SPEND;
  /** As of the last result, with the estimates that were charged since. */
  #totals: Spend;
  /** Since the last result, by id. Each block of a reply is an event of its own. */
  readonly #replies = new Map<string | undefined, Spend & { bytes: number }>();
  /** Those of them that are long over, added up. */
  #older = NO_SPEND;

  constructor(before: Spend | undefined, estimate: Estimate) {
    this.#before = before;
    this.#estimate = estimate;
    this.#totals = before ?? NO_SPEND;
  }

  countReply({ message: { id, model, usage, content }, parent_tool_use_id }: Message): void {
    const written = content.map(({ text, input }) => text ?? JSON.stringify(input) ?? '').join('');
    const bytes = (this.#replies.get(id)?.bytes ?? 0) + Buffer.byteLength(written);
    const { cache_read_input_tokens: cacheReadTokens = 0, cache_creation_input_tokens: cacheWriteTokens = 0 } =
      usage ?? {};
    const inputTokens = (usage?.input_tokens ?? 0) + cacheReadTokens + cacheWriteTokens;
    // The count may be from the start of the reply.
    const outputTokens = usage ? Math.max(usage.output_tokens, tokensIn(bytes)) : 0;
    const costUsd = this.#estimate({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens }, model);
    const turns = parent_tool_use_id ? 0 : 1;
    this.#replies.set(id, { turns, inputTokens, outputTokens, costUsd, estimatedUsd: costUsd, bytes });
    if (this.#replies.size <= MOST_REPLIES) return;
    const [oldest] = this.#replies.keys();
    this.#older = totalSpend([this.#older, this.#replies.get(oldest) ?? NO_SPEND]);
    this.#replies.delete(oldest);
  }

  countResult(result: Result): void {
    const totals = { ...spendOf(result.modelUsage), costUsd: result.total_cost_usd };
    const increment = result.model_usage_since_last_result
      ? spendOf(result.model_usage_since_last_result)
      : growth(this.#totals, totals);
    // With no cost in the result, as behind some gateways, the estimate stands.
    const { costUsd, estimatedUsd } = totals.costUsd + increment.costUsd > 0 ? increment : this.#unreported();
    this.#reported = totalSpend([this.#reported, { ...increment, turns: result.num_turns, costUsd, estimatedUsd }]);
    this.#replies.clear();
    this.#older = NO_SPEND;
    this.#totals = totals;
  }

  spend(): Spend {
    // What an earlier run's estimate fell short by shows in the totals, and is charged here.
    const grown = this.#before ? this.#totals.costUsd - this.#before.costUsd : 0;
    const reported = { ...this.#reported, costUsd: Math.max(this.#reported.costUsd, grown) };
    const spend = totalSpend([reported, this.#unreported()]);
    return {
      ...spend,
      costUsd: rounded(spend.costUsd),
      ...(spend.estimatedUsd && { estimatedUsd: rounded(spend.estimatedUsd) }),
    };
  }

  sessionTotals(): Spend {
    return totalSpend([this.#totals, { ...this.#unreported(), turns: 0 }]);
  }

  #unreported(): Spend {
    return totalSpend([this.#older, ...this.#replies.values()]);
  }
}

function spendOf(models: Result['modelUsage'] = {}): Spend {
  return totalSpend(
    Object.values(models).map((model) => ({
      turns: 0,
      inputTokens: model.inputTokens + model.cacheCreationInputTokens + model.cacheReadInputTokens,
      outputTokens: model.outputTokens,
      costUsd: model.costUSD,
    })),
  );
}

/** For versions that print only totals. A cost below the one reported earlier belongs to a new conversation. */
function growth(earlier: Spend, totals: Spend): Spend {
  if (totals.costUsd < rounded(earlier.costUsd - (earlier.estimatedUsd ?? 0))) return totals;
  const since = (key: 'inputTokens' | 'outputTokens' | 'costUsd') => Math.max(0, totals[key] - earlier[key]);
  return {
    turns: 0,
    inputTokens: since('inputTokens'),
    outputTokens: since('outputTokens'),
    costUsd: since('costUsd'),
  };
}

function rounded(usd: number): number {
  return Number(usd.toFixed(6));
}

/** The windows as they stand after this report, which may name both, one or none. */
export function windowsAfter(known: UsageWindows | undefined, limits: Limits): UsageWindows | undefined {
  const windowOf = (name: 'five_hour' | 'seven_day') => {
    const named = limits.rateLimitType === name ? limits : undefined;
    const { utilization, resetsAt } = limits.unifiedWindows?.[name] ?? named ?? {};
    const used = named?.status === 'rejected' ? 1 : utilization;
    return used === undefined ? undefined : { used, resetsAt: resetsAt ? isoTime(resetsAt * SECOND) : undefined };
  };
  const fiveHour = windowOf('five_hour') ?? known?.fiveHour;
  const weekly = windowOf('seven_day') ?? known?.weekly;
  return fiveHour || weekly ? { fiveHour, weekly } : undefined;
}
