import { expect, test } from 'vitest';
import { REPORT } from '../support/reports.ts';
import { scenario } from '../support/scenario.ts';
import { shownTask } from '../support/socket.ts';

const REVIEWING = 'You are an independent reviewer';
const WORK = { steps: [{ commit: 'a.txt' }] };

const reviewOf = (title) => new RegExp(`${REVIEWING}[\\s\\S]*${title}`);

async function reviewed(script, settings = {}) {
  const world = await scenario();
  world.agent.script(script);
  const app = world.instance({ settings: { REVIEWER_CMD: world.agent.command, ...settings } });
  const reviews = (title = '') => app.agent.calls().filter(({ prompt }) => reviewOf(title).test(prompt));
  return { world, app, reviews };
}

test('two fails are a dead letter, and a report is reviewed too', async () => {
  const { world, app, reviews } = await reviewed([
    {
      when: reviewOf('Hopeless'),
      steps: [{ final: 'VERDICT: PASS\n\nNo: it drops the last row.\n\n**VERDICT: FAIL**' }],
    },
    { when: REVIEWING, steps: [{ final: 'VERDICT: PASS' }] },
    { when: 'Why so slow', steps: [{ final: REPORT }] },
    WORK,
  ]);
  const hopeless = app.queue({ title: 'Hopeless' });
  app.queue({ title: 'Why so slow', kind: 'investigate' });
  await world.supervise();

  await shownTask(app, 1).toMatch(/^stuck: .*dead letter/);
  await shownTask(app, 2).toMatch(/^review: The reviewer passed the report/);
  expect(['Hopeless', 'Why so slow'].map((title) => reviews(title).length)).toEqual([2, 1]);
  expect(reviews('Why so slow')[0].prompt).toContain('201 queries');
  expect(hopeless.lastComment.body).toContain('it drops the last row');
  const calls = app.agent.calls();
  expect(calls.filter(({ prompt }) => prompt.includes('it drops the last row'))).toHaveLength(1);
  expect(calls.filter((call, n) => n > 0 && call.startedAt < calls[n - 1].endedAt)).toEqual([]);
});

test('levels decide who works and who may review', async () => {
  const script = [{ when: REVIEWING, steps: [{ final: 'VERDICT: PASS' }] }, WORK];
  const { world, app, reviews } = await reviewed(script, { AGENT_LEVEL: 'L3' });
  const tooHard = app.queue({ labels: ['ai-level:L4'] });
  await world.supervise();

  await shownTask(app, 1).toMatch(/^todo: needs level L4/);
  app.set({ REVIEWER_LEVEL: 'L1', AGENT_LEVEL: 'L2' });
  await shownTask(app, 1).toMatch(/is L2$/);
  await shownTask(app, app.queue().number).toMatch(/^review: Not verified: .*reviews up to L1/);
  expect([reviews(), tooHard.comments]).toEqual([[], []]);
});

test('the reviewer has its own account and checkout, and its verdict does not cover a later commit', async () => {
  const meddles = [{ commit: 'meddled.txt' }, { waitFor: 'go' }, { final: 'VERDICT: PASS' }];
  const { world, app, reviews } = await reviewed(
    [{ when: REVIEWING, nth: 1, steps: meddles }, { when: REVIEWING, steps: [{ final: 'VERDICT: PASS' }] }, WORK],
    { REVIEWER_ACCOUNT: 'second' },
  );
  const issue = app.queue({ title: 'Need an a', body: 'It must be lower case.' });
  await world.supervise();
  await expect.poll(reviews).toHaveLength(1);

  const [author, reviewer] = app.agent.calls();
  expect([issue.state, reviewer.env.CLAUDE_ACCOUNT]).toEqual(['ai-verifying', 'second']);
  expect(reviewer.prompt).toMatch(/must be lower case[\s\S]*\+\+\+ b\/a\.txt/);
  expect(reviewer.cwd).not.toBe(author.cwd);
  app.repo.commit('ai/issue-1', { 'later.txt': 'Pushed by a person\n' });
  app.agent.release('go');

  await expect.poll(() => issue.state).toBe('ai-review');
  const [head] = app.git('ls-remote', 'origin', 'ai/issue-1').split('\t');
  expect(issue.lastComment.body).toContain(`passed commit ${head.slice(0, 7)}`);
  expect(reviews().at(-1).prompt).toContain('Pushed by a person');
  expect(app.repo.files('ai/issue-1')).toEqual(['README.md', 'a.txt', 'later.txt']);
});
