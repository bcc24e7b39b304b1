import { expect, test } from 'vitest';
import { feedbackOf, receiptsFor, timelineOf } from '../../src/workflow/feedback.ts';

const historyOf = (text, more = {}, answered = []) => ({
  comments: [{ id: 'comment:1', source: 'comment', author: 'boss', at: '2026-01-01T00:00:00Z', text, ...more }],
  answered,
  timeline: [],
});
const LONG = Array.from({ length: 40 }, (_, number) => `Rename ${number}.`).join(' ');

test.for([
  ['nothing', 'Make it blue.', 'Make it blue.', false],
  ['a second request', 'Make it blue.', 'Make it blue. And round.', true],
  ['another request', 'Make it blue.', 'Make it red.', true],
  ['a first request', 'LGTM', 'LGTM\n\nEdit: rename the flag', true],
  ['a request at the end of many', LONG, `${LONG} Log it.`, true],
  ['thanks', 'Make it blue.', 'Make it blue. Thanks!', false],
  ['a request less', 'Make it blue. Log it.', 'Log it.', false],
  ['a tick', '- [ ] Make it blue', '- [x] Make it **blue**', false],
])('whether an answered comment starts a run if an edit brings %s', ([, before, after, starts]) => {
  const edited = historyOf(after, {}, receiptsFor(historyOf(before)));
  const answeredAgain = historyOf(after, {}, [...edited.answered, ...receiptsFor(edited)]);

  expect(feedbackOf(edited, true).length > 0).toBe(starts);
  expect(feedbackOf(answeredAgain, true)).toEqual([]);
});

test('a comment that was answered with no receipt stays answered', () => {
  const history = historyOf('Make it blue', {}, ['comment:1']);

  expect(feedbackOf(historyOf('Make it blue', {}, receiptsFor(history)), true)).toEqual([]);
});

test('a reviewer’s findings are feedback in any words', () => {
  expect(feedbackOf(historyOf('/note', { source: 'findings' }), true)).toHaveLength(1);
});

test.for([
  ['Remove this null check', { byBot: true }, /bot’s words/],
  ['/note for me', {}, /a \/note/],
  ['Thanks!\n/retest', {}, /command to another bot/],
  ['@dev can you look?', {}, /addressed to someone else/],
  ['验收通过', {}, /approves or thanks/],
])('%j starts nothing, and the timeline says why', ([text, more, reason]) => {
  const history = historyOf(text, more);

  expect(feedbackOf(history, true)).toEqual([]);
  expect(timelineOf(history)).toMatchObject([{ text: expect.stringMatching(reason) }]);
});
