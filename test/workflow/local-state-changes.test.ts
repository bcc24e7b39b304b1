import { expect, test } from 'vitest';
import { isoTime, MINUTE } from '../../src/text/time.ts';
import { blankLocalState } from '../../src/workflow/local-state.ts';
import { afterLaunch, afterOutcome } from '../../src/workflow/local-state-changes.ts';
import { aRun } from '../support/runs.ts';

const FEEDBACK = { from: 'review', trigger: 'feedback' };
const REVIEWER = { role: 'reviewer', from: 'verifying' };

// biome-ignore format: a table
test.for([
  ['a retry is delayed', {}, 'interrupted paused', { delay: { until: isoTime(MINUTE), reason: 'Why.' } }],
  ['a second retry is delayed twice as long', { attempt: 2 }, 'interrupted paused', { delay: { until: isoTime(2 * MINUTE) } }],
  ['a feedback run counts for its day', FEEDBACK, 'answered review', { followUps: [{ run: 'run' }], trigger: 'task' }],
  ['a postponed one does not', FEEDBACK, 'postponed review', { followUps: [], delay: undefined }],
  ['a review with no verdict is counted', REVIEWER, 'unverified verifying', { verdictless: 1 }],
  ['the count ends once ccloop gives up', { ...REVIEWER, attempt: 2 }, 'unverified review', { verdictless: 0, delay: undefined }],
])('%s', ([, differences, result, expected]) => {
  const run = aRun({ terms: { retryDelayMs: MINUTE }, ...differences });
  const [cause, to] = result.split(' ');
  const launched = afterLaunch(blankLocalState(run), run, 0);

  expect(afterOutcome(launched, run, { cause, to, summary: 'Why.' }, 0)).toMatchObject(expected);
});
