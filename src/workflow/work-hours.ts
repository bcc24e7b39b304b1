import { nextTimeOfDay } from '../text/time.ts';

/** `hours` is a span of local time, as `22:00-07:00`. Gives when it next begins, or nothing while it lasts. */
export function opensAt(hours: string | undefined, now: number): number | undefined {
  const [from, to] = hours?.split('-') ?? [];
  if (!from || !to) return undefined;
  const opens = nextTimeOfDay(from, now);
  return opens < nextTimeOfDay(to, now) ? opens : undefined;
}
