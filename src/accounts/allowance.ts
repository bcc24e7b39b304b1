// What is left of a subscription, and which account to spend first.
import { DAY, HOUR } from '../text/time.ts';
import type { ModelRest, Shares, UsageWindows } from '../workflow/agent-result.ts';

export const WINDOWS = { fiveHour: 5 * HOUR, weekly: 7 * DAY };
export type WindowName = keyof typeof WINDOWS;
export const WINDOW_NAMES = Object.keys(WINDOWS) as WindowName[];

export interface Allowance {
  /** As its last run reported them. */
  windows?: UsageWindows;
  /** The percentage of each window that is left for its owner. */
  reserve?: number;
  /** It pays by the token, so nothing of it expires. */
  isMetered?: boolean;
}

/** The window as it stands now. Once it has reset, nothing is known to be used. */
export function openWindow(windows: UsageWindows | undefined, name: WindowName, now: number) {
  const { used = 0, resetsAt = '' } = windows?.[name] ?? {};
  const endsAt = Date.parse(resetsAt);
  return endsAt > now ? { used, endsAt } : undefined;
}

/** When every window that has only the reserve left will have reset. Nothing if a run may start now. */
export function reservedUntil({ windows, reserve }: Allowance, now: number): number | undefined {
  if (!reserve) return undefined;
  const ends = WINDOW_NAMES.flatMap((name) => {
    const window = openWindow(windows, name, now);
    return window && window.used >= (100 - reserve) / 100 ? window.endsAt : [];
  });
  return ends.length > 0 ? Math.max(...ends) : undefined;
}

/**
 * First the account whose unused share expires soonest. A week's share is worth many five-hour ones, so the days left
 * of the week decide, and then the five-hour window. Equals keep their order.
 */
export function inSpendingOrder<T extends Allowance>(accounts: readonly T[], now: number): T[] {
  const fiveHourEnd = ({ windows }: T) => openWindow(windows, 'fiveHour', now)?.endsAt ?? now + WINDOWS.fiveHour;
  const daysLeft = (account: T) => Math.ceil(leftOfWeek(account, now) / DAY);
  return accounts.toSorted(
    (a, b) =>
      Number(a.isMetered ?? false) - Number(b.isMetered ?? false) ||
      daysLeft(a) - daysLeft(b) ||
      fiveHourEnd(a) - fiveHourEnd(b) ||
      leftOfWeek(a, now) - leftOfWeek(b, now),
  );
}

/** A week resets at the same time each week. One that was never reported is taken to be half over, so it gets tried. */
export function leftOfWeek({ windows }: Allowance, now: number): number {
  const left = Date.parse(windows?.weekly?.resetsAt ?? '') - now;
  if (Number.isNaN(left)) return WINDOWS.weekly / 2;
  return left > 0 ? left : WINDOWS.weekly + (left % WINDOWS.weekly);
}

const WEIGHT_OF_LATEST = 0.2;

/** A moving average, brought up to date by one run that took the windows from `before` to `after`. */
export function sharesAfter(
  shares: Shares | undefined,
  before: UsageWindows | undefined,
  after: UsageWindows | undefined,
): Shares | undefined {
  const next = { ...shares };
  for (const name of WINDOW_NAMES) {
    const [earlier, later] = [before?.[name], after?.[name]];
    if (!earlier || !later || earlier.resetsAt !== later.resetsAt || later.used < earlier.used) continue;
    const share = later.used - earlier.used;
    const average = shares?.[name] ?? share;
    next[name] = average + WEIGHT_OF_LATEST * (share - average);
  }
  return Object.keys(next).length > 0 ? next : undefined;
}

export function restOfModel(rests: ModelRest[] | undefined, now: number, asked = ''): ModelRest | undefined {
  return rests?.find(
    ({ model, until, askedAs }) =>
      Date.parse(until) > now && (asked.toLowerCase().includes(model) || askedAs.includes(asked)),
  );
}
