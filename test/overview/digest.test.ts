import { describe, expect, test } from 'vitest';
import { digestOf, digestText } from '../../src/overview/digest.ts';
import { HOUR, isoTime } from '../../src/text/time.ts';

const NOW = Date.parse('2026-03-04T08:00:00Z');

describe('the digest', () => {
  const task = (instance, id, state, more) => ({
    instance,
    id,
    ref: `#${id}`,
    title: 'T',
    state,
    reason: 'why.',
    ...more,
  });
  const ready = (instance, id, order) =>
    task(instance, id, 'review', { group: 'ready', delivery: { order, tried: true, headline: 'Does it' } });
  const run = (account, costUsd, hoursAgo) => ({ account, costUsd, endedAt: isoTime(NOW - hoursAgo * HOUR) });
  const rows = {
    instances: [
      { name: 'api', health: 'idle', accepted: [ready('api', '9', 3)] },
      { name: 'web', health: 'failing', reason: 'no token' },
    ],
    accounts: [{ name: 'work', state: 'parked', reason: 'logged out' }],
    tasks: [
      ready('web', '1', 1),
      ready('api', '1', 2),
      ready('api', '2', 1),
      task('api', '3', 'stuck', { cause: 'Error:\n ENOENT' }),
      task('api', '4', 'running'),
      task('api', '5', 'blocked'),
      task('api', '6', 'review', { group: 'done' }),
    ],
  };
  const digest = digestOf(rows, [run('work', 1, 1), run('home', 2, 11), run('work', 4, 13)], NOW - 12 * HOUR);

  test('lists what needs a person, then the merge order, then the rest, then the period’s cost', () => {
    expect(digestText(digest, NOW).replace(/since .*: /, 'since: ')).toBe(`Needs you (3)
  web: no token
  account work: parked: logged out
  api #3 T: why: Error: ENOENT

Ready to merge (4)
  api #2 T: Does it
  api #1 T: Does it
  api #9 T: Does it
  web #1 T: Does it
  They went through a trial merge in this order. Merge them with: ccloop merge --all

Under way (1)
  api #4 T: why.

Waiting (1)
  api #5 T: why.

Cost since: $3.00 in 2 runs
  home: $2.00 in 1 run
  work: $1.00 in 1 run`);
  });

  test('is cut short for a notification', () => {
    expect(digestText(digest, NOW, 1)).toContain('Ready to merge (4)\n  api #2 T: Does it\n  and 3 more\n');
  });
});
