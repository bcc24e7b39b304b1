export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Times are stored and sent as ISO strings; rules take the present as `now`, in epoch milliseconds. */
export function isoTime(ms: number): string {
  return new Date(ms).toISOString();
}

/** The local calendar day, as 2026-12-25. Budgets and daily totals turn over at the operator's midnight. */
export function dayOf(ms: number): string {
  return isoTime(ms - new Date(ms).getTimezoneOffset() * MINUTE).slice(0, 10);
}

/** The local time of day, as 14:05, with the date in front unless that is today. */
export function clockTime(ms: number, now: number): string {
  const time = new Date(ms).toTimeString().slice(0, 5);
  return dayOf(ms) === dayOf(now) ? time : `${dayOf(ms)} ${time}`;
}

/** The first moment after `ms` at which the local clock shows this time, given as 08:00. */
export function nextTimeOfDay(time: string, ms: number): number {
  const [hours = 0, minutes = 0] = time.split(':').map(Number);
  const date = new Date(ms);
  const on = (days: number) =>
    new Date(date.getFullYear(), date.getMonth(), date.getDate() + days, hours, minutes).getTime();
  return on(0) > ms ? on(0) : on(1);
}

/** One unit, rounded down: 45s, 12m, 3h, 2d. */
export function shortDuration(ms: number): string {
  if (ms < MINUTE) return `${Math.max(0, Math.floor(ms / SECOND))}s`;
  if (ms < HOUR) return `${Math.floor(ms / MINUTE)}m`;
  if (ms < 2 * DAY) return `${Math.floor(ms / HOUR)}h`;
  return `${Math.floor(ms / DAY)}d`;
}

/** The wait after `failures` failures in a row: `first`, doubling up to `longest`. */
export function doubling(first: number, failures: number, longest: number): number {
  return Math.min(longest, first * 2 ** Math.max(0, failures - 1));
}

/** What must be polled is asked again after a quarter of the time for which it has not changed, and within 15 minutes. */
export function nextPollAt({ askedAt, changedAt }: { askedAt: number; changedAt: number }): number {
  return askedAt + Math.min(15 * MINUTE, (askedAt - changedAt) / 4);
}

/** Reads `90m`, `12h` or `2d`. */
export function readDuration(written: string): number | undefined {
  const [, amount, unit = ''] =
    /^(\d{1,6}(?:\.\d+)?) ?([smhdw])[a-z]*$/.exec(written.normalize('NFKC').trim().toLowerCase()) ?? [];
  const length = { s: SECOND, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY }[unit];
  return length && Number(amount) * length;
}
