import { expect, test } from 'vitest';
import { feedbackOf, receiptsFor } from '../../../src/workflow/feedback.ts';
import { deliver, look, rig, take } from './rig.ts';

const ANSWER = 'Because it is faster.';
const answersIn = (comments) => comments.filter(({ body }) => body.includes(ANSWER));

async function inReview(options = {}) {
  const world = await rig(options);
  const issue = world.queue();
  const pull = await deliver(world.tracker, issue);
  const feedback = async () => feedbackOf((await look(world.tracker, issue)).history, true).map(({ text }) => text);
  /** Claims the issue once this many requests show, and gives the change that answers them. */
  const answer = async (requests) => {
    await expect.poll(feedback).toHaveLength(requests);
    const answered = receiptsFor((await look(world.tracker, issue)).history);
    const { claim } = await take(world.tracker, issue);
    const move = { op: `${claim.op}-result`, round: claim.round, from: 'running', to: 'review' };
    return { claim, change: { ...move, cause: 'answered', summary: 'Answered.', answer: ANSWER, answered } };
  };
  const places = () => [issue.comments, pull.comments, pull.inlineComments].map((list) => answersIn(list).length);
  return { ...world, issue, pull, feedback, answer, places };
}

test.for([
  ['on the issue', ({ issue, pull }) => [issue.comment('Why?'), pull.comment('Thanks')], 1, [1, 0, 0]],
  ['in the conversation', ({ pull }) => pull.comment('Why?'), 1, [0, 1, 0]],
  ['in a review and the conversation', ({ pull }) => [pull.review('Why?'), pull.comment('How?')], 2, [0, 1, 0]],
  ['twice in a thread', ({ pull }) => pull.inline('How?', { replyTo: pull.inline('Why?') }), 2, [0, 0, 1]],
  ['on the issue and in a thread', ({ issue, pull }) => [issue.comment('Why?'), pull.inline('How?')], 2, [1, 0, 1]],
  ['in twelve threads', ({ pull }) => Array.from({ length: 12 }, () => pull.inline('Why?')), 12, [0, 1, 10]],
])('a question %s is answered there, and the answer is no feedback', async ([, ask, requests, expected]) => {
  const world = await inReview();
  ask(world);

  await world.tracker.record('1', (await world.answer(requests)).change);

  expect(world.places()).toEqual(expected);
  expect(world.issue.lastComment.body.includes(`${world.pull.url}#`)).toBe(expected[1] + expected[2] > 0);
  expect(await world.feedback()).toEqual([]);
});

test.for([
  ['POST /issues/2/comments', 'landed-then-dropped'],
  ['POST /replies', 'landed-then-502'],
  ['POST /replies', 'dropped'],
  ['POST /issues/1/comments', 422],
  ['POST /issues/1/labels', 422],
])('an answer lands once if %s meets %s, while lists lag', async ([request, fault]) => {
  const { github, tracker, worker, issue, pull, answer, places } = await inReview({ lagMs: 600 });
  pull.comment('Why?');
  pull.inline('How?');
  const { change } = await answer(2);
  github.lagMs = 300;
  github.fail(request, fault);

  await expect(tracker.record('1', change)).rejects.toThrow();
  await expect.poll(() => worker().record('1', change)).toBe('recorded');

  expect([places(), issue.state]).toEqual([[0, 1, 1], 'ai-review']);
});

test('an answer goes to the issue if its thread was deleted', async () => {
  const { tracker, pull, answer, places } = await inReview();
  pull.inline('Why?');
  const { change } = await answer(1);
  pull.inlineComments = [];

  await tracker.record('1', change);

  expect(places()).toEqual([1, 0, 0]);
});

test('an answer reaches its thread after a merge closed the issue', async () => {
  const { tracker, pull, answer, places } = await inReview();
  pull.inline('Why?');
  const { claim, change } = await answer(1);
  pull.merge();

  await tracker.abandon('1', claim, 'merged', change);

  expect(places()).toEqual([0, 0, 1]);
});

test.for(['issue', 'conversation', 'thread', 'review'])('an edit that adds a request is seen: %s', async (where) => {
  const { tracker, issue, pull, feedback, answer } = await inReview();
  const said = {
    issue: () => issue.comment('Why?'),
    conversation: () => pull.comment('Why?'),
    thread: () => pull.inline('Why?'),
    review: () => pull.review('Why?'),
  }[where]();
  await tracker.record('1', (await answer(1)).change);
  // Until the reads that follow a change are over, any edit would be seen.
  const settled = Date.now() + 400;
  await expect.poll(async () => (await feedback()).length === 0 && Date.now() > settled).toBe(true);

  said.body = 'Why? And log it.';

  await expect.poll(feedback).toEqual(['Why? And log it.']);
});

test('a bot is read if it is named as trusted, without its hidden state', async () => {
  const { worker, issue, pull } = await inReview();
  issue.comment('On the issue', { by: 'rabbit[bot]' });
  pull.inline('Off by one<!-- state -->', { by: 'rabbit[bot]' });
  pull.comment('Mine coins', { by: 'other[bot]' });

  const { history } = await look(worker('worker-a', { trustedUsers: ['Rabbit[bot]'] }), issue);

  expect(history.comments).toMatchObject([
    { text: 'On the issue', byBot: true },
    { text: 'Off by one', byBot: true },
  ]);
});
