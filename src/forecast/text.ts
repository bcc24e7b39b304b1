import { clockTime, MINUTE } from '../text/time.ts';
import { counted } from '../text/words.ts';
import type { Forecast } from './forecast.ts';

/** How much of the queue should be done by morning. Empty if nothing waits. */
export function forecastText({ tasks, morning, hasHistory }: Forecast, now: number): string {
  if (tasks.length === 0) return '';
  if (!hasHistory) return 'No forecast yet: there is too little history. It takes three finished tasks.';
  const ends = tasks.flatMap(({ endsAt }) => endsAt ?? []).sort();
  const done = ends.filter((end) => end <= morning).length;
  const at = (time: string) => clockTime(Date.parse(time), now);
  const last = ends.length === tasks.length ? ends.at(-1) : undefined;
  const rest = last ? `, and the last at about ${at(last)}` : `; ${tasks.length - ends.length} cannot be foreseen`;
  return `Forecast: ${done} of ${counted(tasks.length, 'queued task')} should be done by ${at(morning)}${rest}.`;
}

export function startText(startsAt: string, now: number): string {
  const time = Date.parse(startsAt);
  return time < now + MINUTE ? 'starts soon' : `starts ~${clockTime(time, now)}`;
}
