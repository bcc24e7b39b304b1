import type { Prices } from '../prices.ts';

const PRO_3 = { input: 2, output: 12, cacheRead: 0.2 };

/** Written on 2026-12-31 from the models' launch prices, for prompts up to 200,000 tokens. Not checked against live prices. */
export const PRICES: Prices = {
  'gemini-2.5-pro': { input: 1.25, output: 10, cacheRead: 0.125 },
  'gemini-2.5-flash': { input: 0.3, output: 2.5, cacheRead: 0.03 },
  'gemini-2.5-flash-lite': { input: 0.1, output: 0.4, cacheRead: 0.01 },
  'gemini-3-flash-preview': { input: 0.5, output: 3, cacheRead: 0.05 },
  'gemini-3-pro-preview': PRO_3,
  'gemini-3.1-pro-preview': PRO_3,
  'gemini-3.1-pro-preview-customtools': PRO_3,
};
