import { expect, test } from 'vitest';
import { opensAt } from '../../src/workflow/work-hours.ts';

const at = (hours, minutes = 0) => new Date(2026, 0, 5, hours, minutes).getTime();

test.for([
  ['22:00-07:00', at(21, 59), at(22)],
  ['22:00-07:00', at(22), undefined],
  ['22:00-07:00', at(6, 59), undefined],
  ['22:00-07:00', at(7), at(22)],
  ['09:00-17:00', at(12), undefined],
  ['09:00-17:00', at(17), at(33)],
  [undefined, at(3), undefined],
])('WORK_HOURS=%s at %i', ([hours, time, opens]) => expect(opensAt(hours, time)).toBe(opens));
