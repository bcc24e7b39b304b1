import type { AccountConfig } from '../config/registry.ts';
import type { AccountRow } from '../overview/rows.ts';
import { messageOf } from '../text/errors.ts';
import { isoTime } from '../text/time.ts';
import { dollars, sentence } from '../text/words.ts';
import { reservedUntil } from './allowance.ts';
import { estimatedToday, restingModels, restsUntil, spentToday } from './health.ts';
import type { Accounts } from './store.ts';

/** How an account stands, as its store has it now. It never rejects: a store that is away is a state. */
export async function readAccountRow(
  name: string,
  opening: Promise<Accounts>,
  { apiKeyEnv, dailyBudgetUsd, reserve }: AccountConfig = {},
): Promise<AccountRow> {
  const known = { name, billing: apiKeyEnv ? 'api-key' : 'login', dailyBudgetUsd, reserve } as const;
  try {
    const store = await opening;
    const [holder, health] = await Promise.all([store.holder(name), store.health(name)]);
    const now = Date.now();
    const spentTodayUsd = spentToday(health, now);
    const modelRests = restingModels(health, now);
    const row = {
      ...known,
      holder,
      waiting: [],
      windows: health.windows,
      perRun: health.perRun,
      modelRests: modelRests.length > 0 ? modelRests : undefined,
      spentTodayUsd,
      estimatedTodayUsd: estimatedToday(health, now),
    };
    const until = restsUntil(health, now);
    if (holder) return { ...row, state: 'busy' };
    if (health.parked) {
      const { only, reason } = health.parked;
      return { ...row, state: 'parked', reason: only ? `for ${only} only: ${reason}` : reason };
    }
    if (until) return { ...row, state: 'resting', reason: health.rest?.reason, restUntil: isoTime(until) };
    const reserved = reservedUntil(row, now);
    if (reserved)
      return {
        ...row,
        state: 'resting',
        reason: `only its reserve of ${reserve}% is left`,
        restUntil: isoTime(reserved),
      };
    if (dailyBudgetUsd === undefined || spentTodayUsd < dailyBudgetUsd) return { ...row, state: 'free' };
    const midnight = isoTime(new Date(now).setHours(24, 0, 0, 0));
    const reason = `its daily budget of ${dollars(dailyBudgetUsd)} is spent`;
    return { ...row, state: 'resting', reason, restUntil: midnight };
  } catch (error) {
    return { ...known, state: 'unreachable', reason: messageOf(error), waiting: [], spentTodayUsd: 0 };
  }
}

/** `rows` are from after the resume, which lifts neither a reserve nor a budget. */
export function resumedText(name: string, rows: AccountRow[]): string {
  const resting = rows.find(({ state }) => state === 'resting');
  return resting ? sentence(`Resumed ${name}, but it still rests: ${resting.reason}`) : `Resumed ${name}.`;
}
