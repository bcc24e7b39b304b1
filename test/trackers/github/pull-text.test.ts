import { expect, test } from 'vitest';
import { deliver, deliveryOf, rig, take } from './rig.ts';

const SUMMARY = '\n\n## Summary by a bot';
const append = (text, by) => (pull) => pull.edit({ body: pull.body + text }, { by });
const rewrite = (by) => (pull) => pull.edit({ body: pull.body.replace('Done.', 'My words.') }, { by });
const rename = (by) => (pull) => pull.edit({ title: 'My title' }, { by });

async function opened(stamped) {
  const world = await rig();
  const issue = world.queue();
  if (stamped) return { ...world, pull: await deliver(world.tracker, issue) };
  await take(world.tracker, issue);
  world.repo.commit('ai/issue-1', { 'a.txt': 'a' });
  const pull = world.repo.openPull({ branch: 'ai/issue-1', title: 'Do it', body: 'Done.\n\nCloses #1', by: 'bot' });
  return { ...world, pull };
}

// `bot` is ccloop's login, which its owner may share.
const EDITS = [
  ['nothing', () => {}, 'title body'],
  ['a bot’s summary', append(SUMMARY, 'rabbit[bot]'), 'title body'],
  ['a person’s addition', append('\r\n\r\nDeploy with care.', 'boss'), 'title'],
  ['a person’s words', rewrite('boss'), 'title'],
  ['words under the shared login', rewrite('bot'), 'title'],
  ['a whole new body', (pull) => pull.edit({ body: 'Part of the work' }, { by: 'boss' }), 'title'],
  ['a person’s title', rename('boss'), 'body'],
  ['a title under the shared login', rename('bot'), 'body'],
];

test.for([true, false].flatMap((stamped) => EDITS.map(([name, ...rest]) => [name, stamped, ...rest])))(
  'later deliveries after %s (stamped: %s)',
  async ([, stamped, edit, updated]) => {
    const { repo, worker, pull } = await opened(stamped);
    edit(pull);
    const { title, body } = pull;

    for (const round of [2, 3]) {
      const delivery = deliveryOf(repo, 'ai/issue-1', { title: `Title ${round}`, body: `Tests ${round} passed.` });
      await worker().deliver('1', delivery);
      await worker().deliver('1', delivery);
    }

    expect(pull.title).toBe(updated.includes('title') ? 'Title 3' : title);
    if (updated.includes('body')) {
      const kept = body.includes(SUMMARY) ? SUMMARY : '';
      expect(pull.body.replace(/\n\n<!--.*-->/, '')).toBe(`Tests 3 passed.\n\nCloses #1${kept}`);
      expect(pull.comments).toEqual([]);
    } else {
      expect(pull.body).toBe(body);
      expect(pull.comments).toHaveLength(2);
      expect(pull.lastComment.body).toMatch(new RegExp(`out of date.*${pull.commit}:\\s+Tests 3 passed`));
    }
  },
);

test('a pull request that a person opened from the branch keeps its text', async () => {
  const { repo, tracker, queue } = await rig();
  await take(tracker, queue());
  const delivery = deliveryOf(repo, 'ai/issue-1');
  const pull = repo.openPull({ branch: 'ai/issue-1', title: 'Mine', body: 'Mine.\n\nCloses #1' });

  await tracker.deliver('1', delivery);

  expect(pull).toMatchObject({ title: 'Mine', body: 'Mine.\n\nCloses #1' });
});
