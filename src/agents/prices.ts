import * as z from 'zod';

const perMillion = z.number().nonnegative();

/** US dollars for a million tokens. Cached tokens with no price of their own cost as much as other input. */
export const Price = z.strictObject({
  input: perMillion,
  output: perMillion,
  cacheRead: perMillion.optional(),
  cacheWrite: perMillion.optional(),
});
export type Price = z.infer<typeof Price>;

/** By model. `*` stands for every model that has no row. */
export type Prices = Record<string, Price>;

export interface Tokens {
  /** Cached ones included. */
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens?: number;
  cacheWriteTokens?: number;
}

/** What these tokens cost, in dollars. */
export type Estimate = (tokens: Tokens, model?: string) => number;

/** No lower than any row of the agents' tables, so that a budget stops work too early rather than too late. */
export const UNKNOWN_MODEL: Price = { input: 15, output: 75, cacheRead: 1.5, cacheWrite: 18.75 };

const BYTES_PER_TOKEN = 4;

/** `requested` is the model in the settings, for an agent that names none. */
export function estimator(builtIn: Prices, users: Prices = {}, requested = ''): Estimate {
  const prices = new Map(Object.entries({ ...builtIn, ...users }));
  return ({ inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 }, model = requested) => {
    const price = prices.get(model) ?? prices.get(plainName(model)) ?? prices.get('*') ?? UNKNOWN_MODEL;
    const { input, output, cacheRead = input, cacheWrite = input } = price;
    const uncached = Math.max(0, inputTokens - cacheReadTokens - cacheWriteTokens);
    return (
      (uncached * input + cacheReadTokens * cacheRead + cacheWriteTokens * cacheWrite + outputTokens * output) / 1e6
    );
  };
}

/** For text whose tokens nobody counted. */
export function tokensIn(bytes: number): number {
  return Math.ceil(bytes / BYTES_PER_TOKEN);
}

/** Without what gateways and clouds put around it, as in `us.anthropic.claude-haiku-4-5-20251001-v1:0`. */
function plainName(model: string): string {
  return model.replace(/^.*\/|^(?:[a-z]+\.)+/, '').replace(/(?:[-@]\d{4}-?\d\d-?\d\d)?(?:-v\d:\d)?(?:\[\w+\])?$/, '');
}
