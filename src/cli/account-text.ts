import type { AccountRow } from '../overview/rows.ts';
import { clockTime, shortDuration } from '../text/time.ts';
import { dollars } from '../text/words.ts';

export function spendText({ spentTodayUsd, estimatedTodayUsd, dailyBudgetUsd }: AccountRow): string {
  return dollars(spentTodayUsd, estimatedTodayUsd) + (dailyBudgetUsd ? ` of ${dollars(dailyBudgetUsd)}` : '');
}

/** Who has the account or why nobody may, and who waits for it. */
export function accountNote(
  { holder, restUntil, reason, waiting, modelRests = [], reserve }: AccountRow,
  now: number,
): string {
  const parts = [
    holder && `${holder.instance} ${holder.task} for ${shortDuration(now - Date.parse(holder.since))}`,
    restUntil && `until ${clockTime(Date.parse(restUntil), now)}`,
    reason,
    ...modelRests.map(({ model, until }) => `${model} rests until ${clockTime(Date.parse(until), now)}`),
    !restUntil && reserve && `reserve ${reserve}%`,
    waiting.length > 0 && `waiting: ${waiting.join(', ')}`,
  ];
  return parts.filter(Boolean).join('; ');
}
