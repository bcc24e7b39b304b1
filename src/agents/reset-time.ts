import { DAY, HOUR, isoTime, MINUTE, SECOND } from '../text/time.ts';

const LONGEST_NOTICE = 2000;
/** No plan's window is longer, so a later time is a misreading. */
const FURTHEST = 32 * DAY;
/** Notices drop the seconds: "12:20" seen at 12:20:30 means now, not tomorrow. */
const JUST_PAST = 5 * MINUTE;

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];
const UNITS: Record<string, number> = { d: DAY, h: HOUR, m: MINUTE, s: SECOND };

const LEAD_IN = /\b(?:resets?|try again)\b(?: at| on)? /i;
const EPOCH = /\|(\d{10})\b/;
const ISO = /^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)/;
const SPAN = /(\d+) ?(d|h|m|s)(?:ays?|ours?|rs?|in(?:ute)?s?|ec(?:ond)?s?)?(?![a-z])/gi;
const CALENDAR = new RegExp(
  [
    `^(?:(?<tomorrow>tomorrow),? |(?<weekday>${WEEKDAYS.join('|')})[a-z]*,? )?`,
    `(?:(?<month>${MONTHS.join('|')})[a-z]* (?<day>\\d\\d?)(?:st|nd|rd|th)?,? (?:(?<year>\\d{4}),? )?)?`,
    '(?:at )?(?<hour>\\d\\d?)(?=:| ?[ap]m)(?::(?<minute>\\d\\d))? ?(?<half>[ap]m)?',
    '(?: ?\\((?<zone>[^)]+)\\)| (?<bareZone>(?:UTC|GMT)(?:[+-][\\d:]+)?|[A-Z]{1,2}[SD]T\\b))?',
  ].join(''),
  'i',
);

/**
 * When a usage limit ends, from the notice that was printed at `seenAt`. A time that names no zone is in `localZone`,
 * or else in this machine's. Nothing, if the notice gives no time that can be trusted.
 */
export function readResetTime(notice: string, seenAt: number, localZone?: string): string | undefined {
  const text = notice.slice(0, LONGEST_NOTICE).replace(/\s+/g, ' ');
  const epoch = EPOCH.exec(text)?.[1];
  const times = epoch
    ? [Number(epoch) * SECOND]
    : text
        .split(LEAD_IN)
        .slice(1)
        .flatMap((phrase) => candidates(phrase, seenAt, localZone));
  const time = times.find((candidate) => candidate > seenAt - JUST_PAST && candidate < seenAt + FURTHEST);
  return time === undefined ? undefined : isoTime(time);
}

/** Every moment that the phrase could mean, earliest first. */
function candidates(phrase: string, seenAt: number, localZone: string | undefined): number[] {
  if (/^(?:in|after) \d/i.test(phrase)) {
    const spans = [...phrase.matchAll(SPAN)].map(([, n, unit = '']) => Number(n) * (UNITS[unit.toLowerCase()] ?? 0));
    return spans.length > 0 ? [spans.reduce((sum, span) => sum + span, seenAt)] : [];
  }
  const iso = ISO.exec(phrase);
  if (iso) return [Date.parse(iso[0])];

  const parts = CALENDAR.exec(phrase)?.groups;
  const offsetAt = parts && offsetsOf(parts.zone ?? parts.bareZone ?? localZone);
  if (!parts || !offsetAt || Number(parts.hour) > 23) return [];
  const hour = parts.half ? (Number(parts.hour) % 12) + (/p/i.test(parts.half) ? 12 : 0) : Number(parts.hour);
  const today = Math.floor((seenAt + offsetAt(seenAt)) / DAY) * DAY;
  return daysMeant(parts, today).map((day) => {
    const wall = day + hour * HOUR + Number(parts.minute ?? 0) * MINUTE;
    // Asked twice, because the offset may change between the first guess and the answer.
    return wall - offsetAt(wall - offsetAt(wall));
  });
}

/** Days are the wall clock's midnights, written as if they were UTC. */
function daysMeant({ tomorrow, weekday, month, day, year }: Record<string, string>, today: number): number[] {
  if (month) {
    const thisYear = new Date(today).getUTCFullYear();
    const years = year ? [Number(year)] : [thisYear, thisYear + 1];
    return years.map((each) => Date.UTC(each, MONTHS.indexOf(month.toLowerCase()), Number(day)));
  }
  const week = Array.from({ length: 8 }, (_, days) => today + days * DAY);
  if (weekday) return week.filter((each) => WEEKDAYS[new Date(each).getUTCDay()] === weekday.toLowerCase());
  return week.slice(tomorrow ? 1 : 0, 2);
}

/** How far the zone's clocks are ahead of UTC at a given moment. Nothing for an unknown or ambiguous zone. */
function offsetsOf(timeZone: string | undefined): ((moment: number) => number) | undefined {
  if (timeZone && /^(?:UTC|GMT)(?:[+-]|$)/i.test(timeZone)) return () => offsetIn(timeZone);
  // CST is both Chicago and Shanghai.
  if (timeZone && /^[A-Z]{1,2}[SD]T$/i.test(timeZone)) return undefined;
  try {
    const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
    return (moment) => offsetIn(format.format(moment));
  } catch {
    return undefined;
  }
}

function offsetIn(text: string): number {
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d?):?(\d\d)?$/.exec(text) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
}
