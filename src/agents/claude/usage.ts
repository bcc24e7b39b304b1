import { isoTime, SECOND } from '../../text/time.ts';
import { NO_SPEND, type Spend, type UsageWindows } from '../../workflow/agent-result.ts';
import type { Limits, Message, Result } from './stream.ts';

/** Counts what one process used. Claude Code's own totals run on across resumes. */
export class Meter {
  private readonly before: Spend | undefined;
  private reported = NO_SPEND;
  /** Replies since the last result, by id: all that is known of a run that was killed. */
  private readonly replies = new Map<string | undefined, Spend>();
  sessionTotals: Spend;

  constructor(before: Spend | undefined) {
    this.before = before;
    this.sessionTotals = before ?? NO_SPEND;
  }

  countReply({ message: { id, usage }, parent_tool_use_id }: Message): void {
    this.replies.set(id, {
      turns: parent_tool_use_id ? 0 : 1,
      inputTokens: usage ? usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens : 0,
      outputTokens: usage?.output_tokens ?? 0,
      costUsd: 0,
    });
  }

  countResult(result: Result): void {
    const totals = { ...spendOf(result.modelUsage), costUsd: result.total_cost_usd };
    const since = (key: keyof Spend) =>
      totals[key] - (totals[key] >= this.sessionTotals[key] ? this.sessionTotals[key] : 0);
    const increment = result.model_usage_since_last_result
      ? spendOf(result.model_usage_since_last_result)
      : { inputTokens: since('inputTokens'), outputTokens: since('outputTokens'), costUsd: since('costUsd') };
    this.reported = sum([this.reported, { ...increment, turns: result.num_turns }]);
    this.replies.clear();
    this.sessionTotals = totals;
  }

  spend(): Spend {
    const spend = sum([this.reported, ...this.replies.values()]);
    // A run that was stopped reports no cost. It shows in the totals of the run that continues it, and is charged there.
    const growth = this.before ? this.sessionTotals.costUsd - this.before.costUsd : 0;
    return { ...spend, costUsd: Number(Math.max(spend.costUsd, growth).toFixed(6)) };
  }
}

function spendOf(models: Result['modelUsage'] = {}): Spend {
  return sum(
    Object.values(models).map((model) => ({
      turns: 0,
      inputTokens: model.inputTokens + model.cacheCreationInputTokens + model.cacheReadInputTokens,
      outputTokens: model.outputTokens,
      costUsd: model.costUSD,
    })),
  );
}

function sum(spends: Spend[]): Spend {
  const total = (key: keyof Spend) => spends.reduce((sofar, spend) => sofar + spend[key], 0);
  return {
    turns: total('turns'),
    inputTokens: total('inputTokens'),
    outputTokens: total('outputTokens'),
    costUsd: total('costUsd'),
  };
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
