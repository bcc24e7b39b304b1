import * as z from 'zod';

/** Names a row of the agents table. The rules only store and compare it, so they need not know the rows. */
export const AgentKind = z.string();
export type AgentKind = z.infer<typeof AgentKind>;

const UsageWindow = z.object({ used: z.number(), resetsAt: z.string().optional() });
/** How much of a subscription is used, from 0 to 1, as the agent last reported it. */
export const UsageWindows = z.object({ fiveHour: UsageWindow.optional(), weekly: UsageWindow.optional() });
export type UsageWindows = z.infer<typeof UsageWindows>;

/** How much of each window a run takes, from 0 to 1. */
export const Shares = z.object({ fiveHour: z.number().optional(), weekly: z.number().optional() });
export type Shares = z.infer<typeof Shares>;

/** A usage limit on some models alone. */
export const ModelRest = z.object({
  /** A word in their names, such as `opus`. */
  model: z.string(),
  until: z.string(),
  /** The names that were asked for when it was met, since an alias may hide the model. Empty for the agent's default. */
  askedAs: z.array(z.string()),
});
export type ModelRest = z.infer<typeof ModelRest>;

/** What one run used: never a running total of its conversation. */
export const Spend = z.object({
  turns: z.number(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  costUsd: z.number(),
  /** The part of `costUsd` that ccloop worked out from tokens, because the agent reported no cost. */
  estimatedUsd: z.number().optional(),
});
export type Spend = z.infer<typeof Spend>;
export const NO_SPEND: Spend = { turns: 0, inputTokens: 0, outputTokens: 0, costUsd: 0 };
export type Cost = Pick<Spend, 'costUsd' | 'estimatedUsd'>;

/** What a conversation's runs have been charged for so far. */
export const SessionTotals = Spend.extend({
  cacheReadTokens: z.number().optional(),
  cacheWriteTokens: z.number().optional(),
});
export type SessionTotals = z.infer<typeof SessionTotals>;

export function totalSpend(spends: Spend[]): Spend {
  const sum = (key: keyof Spend): number => spends.reduce((total, spend) => total + (spend[key] ?? 0), 0);
  return {
    turns: sum('turns'),
    inputTokens: sum('inputTokens'),
    outputTokens: sum('outputTokens'),
    ...totalCost(spends),
  };
}

export function totalCost(costs: readonly Cost[]): Cost {
  const sum = (key: keyof Cost): number => costs.reduce((total, cost) => total + (cost[key] ?? 0), 0);
  return { costUsd: sum('costUsd'), ...(sum('estimatedUsd') > 0 && { estimatedUsd: sum('estimatedUsd') }) };
}

/** Endings that are the account's failure and not the task's. They spend no attempt. */
export const ACCOUNT_FAILURES = [
  'usage-limit',
  'login-lost',
  'billing',
  'unknown-model',
  'bad-command',
  'refused',
  /** It failed before the model's first reply, in unknown words. It counts as the account's until shown otherwise. */
  'unanswered',
  'outage',
] as const;

/** How an agent's process ended, read from its result and error events only. */
export const AgentResult = z.object({
  kind: z.enum(['completed', 'interrupted', 'stale-session', 'wrong-choice', ...ACCOUNT_FAILURES]),
  /** The cause in a few words, such as "ran out of turns". Empty when completed. */
  detail: z.string(),
  /** The final text, or else the agent's last words. */
  text: z.string(),
  session: z.string().optional(),
  model: z.string().optional(),
  /** When a usage limit ends, or when a task that got no reply is worth trying again. */
  resetsAt: z.string().optional(),
  /** The word in a model's name, such as `opus`, if the usage limit is on those models alone. */
  limitedModel: z.string().optional(),
  windows: UsageWindows.optional(),
  deniedTools: z.array(z.string()),
  /** Where the sandbox may have stood in its way, and which setting opens it. */
  sandboxHints: z.array(z.string()).optional(),
  spend: Spend,
  /** The conversation's running totals, where the agent reports only those: the next resume subtracts them. */
  sessionTotals: SessionTotals.optional(),
});
export type AgentResult = z.infer<typeof AgentResult>;

export function isAccountFailure(ending: AgentResult): boolean {
  return ACCOUNT_FAILURES.some((kind) => kind === ending.kind);
}

export const NEVER_STARTED: AgentResult = {
  kind: 'interrupted',
  detail: 'never started',
  text: '',
  deniedTools: [],
  spend: NO_SPEND,
};
