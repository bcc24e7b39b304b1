import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readResetTime } from '../../src/agents/reset-time.ts';

test.each([
  ['resets 2am', '2026-12-25T23:00Z', 'UTC', '2026-12-26T02:00Z'],
  ['resets at 02:00', '2026-12-25T23:00Z', 'UTC', '2026-12-26T02:00Z'],
  ['resets 12am', '2026-12-25T23:00Z', 'UTC', '2026-12-26T00:00Z'],
  ['resets 12:15pm (UTC)', '2026-12-25T10:00Z', 'Asia/Tokyo', '2026-12-25T12:15Z'],
  ['resets 2am (Asia/Shanghai)', '2026-12-25T15:00Z', 'UTC', '2026-12-25T18:00Z'],
  ['resets 6pm (America/Los_Angeles)', '2026-12-26T00:30Z', 'UTC', '2026-12-26T02:00Z'],
  ['resets 9am (America/New_York)', '2027-03-14T04:00Z', 'UTC', '2027-03-14T13:00Z'],
  ['resets 9pm UTC+5:30', '2026-12-25T10:00Z', 'UTC', '2026-12-25T15:30Z'],
  ['resets 9pm (GMT-3)', '2026-12-25T10:00Z', 'UTC', '2026-12-26T00:00Z'],
  ['resets Dec 28, 10:15am (UTC)', '2026-12-25T10:00Z', 'UTC', '2026-12-28T10:15Z'],
  ['resets Jan 2 at 9am', '2026-12-30T10:00Z', 'UTC', '2027-01-02T09:00Z'],
  ['resets Mon 12:00am', '2026-12-25T10:00Z', 'UTC', '2026-12-28T00:00Z'],
  ['resets tomorrow at 11am', '2026-12-25T10:00Z', 'UTC', '2026-12-26T11:00Z'],
  ['or try again at Jan 3rd, 2027 7:16 PM.', '2026-12-30T10:00Z', 'Europe/Berlin', '2027-01-03T18:16Z'],
  ['Try again at 12:16\u202fPM.', '2026-12-25T03:00Z', 'Asia/Kolkata', '2026-12-25T06:46Z'],
  ['try again at 12:20 PM.', '2026-12-25T12:20:30Z', 'UTC', '2026-12-25T12:20Z'],
  ['try again in 4 days 3 hours 1 minute.', '2026-12-25T10:00Z', 'UTC', '2026-12-29T13:01Z'],
  ['resets in 2h30m', '2026-12-25T10:00Z', 'UTC', '2026-12-25T12:30Z'],
  ['will reset at 2026-12-25T20:00:00+08:00', '2026-12-25T10:00Z', 'UTC', '2026-12-25T12:00Z'],
  ['usage limit reached|1798201200', '2026-12-25T10:00Z', 'UTC', '2026-12-25T12:20Z'],
])('%s, seen at %s in %s', (notice, seen, zone, expected) => {
  expect(readResetTime(notice, Date.parse(seen), zone)).toBe(new Date(expected).toISOString());
});

test.each([
  'try again later',
  'resets 5 times a day',
  'resets 2am (Middle/Earth)',
  'resets 2am CST',
  'resets 27:00',
  'resets Dec 20, 2am',
  'try again at Dec 28th, 2062 7:16 PM.',
])('%s gives no time', (notice) => {
  expect(readResetTime(notice, Date.parse('2026-12-25T10:00Z'), 'UTC')).toBeUndefined();
});

test('any time of the coming week, as any zone writes it, is read back', () => {
  const zones = fc.constantFrom(...Intl.supportedValuesOf('timeZone'));
  const seen = Date.parse('2026-12-28T10:00Z');
  const readsBack = (timeZone, minutes) => {
    const time = new Date(seen + minutes * 60_000);
    const text = time.toLocaleString('en-US', { timeZone, dateStyle: 'medium', timeStyle: 'short' });
    expect(readResetTime(`resets ${text} (${timeZone})`, seen)).toBe(time.toISOString());
  };
  fc.assert(fc.property(zones, fc.nat(7 * 24 * 60), readsBack), { seed: 1 });
});
