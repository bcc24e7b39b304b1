import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMIT, inReview } from '../support/in-review.ts';
import { scenario } from '../support/scenario.ts';
import { call, shownTask } from '../support/socket.ts';

/** A poll would make a correction of a comment. */
const NO_POLL_DURING_A_RUN = { POLL_INTERVAL_SECONDS: 3600 };

test('comments, reviews and inline comments are worked in from the remote head once, and answered there', async () => {
  const final = 'All four are done.\n\n<pr-title>Handle more</pr-title>\n<pr-body>Now with logs.</pr-body>';
  const script = [{ nth: 2, steps: [...COMMIT.steps, { final }] }, COMMIT];
  const { app, issue, pull } = await inReview(script, { MAX_FOLLOW_UPS: 1 });
  app.repo.commit('ai/issue-1', { 'by-hand.txt': 'x' });
  issue.comment('Also handle the empty case');
  pull.comment('And log it');
  pull.review('Rename the function', { state: 'CHANGES_REQUESTED' });
  pull.inline('This is off by one', { path: 'file-1.txt', line: 1 });

  await app.pass();
  expect((await app.tick('--dry-run')).stdout).toMatch(/wait .*Delivered/);

  const [, { prompt, resumed }, ...more] = app.agent.calls();
  for (const text of ['empty case', 'And log it', 'Rename the', 'off by one', 'file-1.txt'])
    expect(prompt).toContain(text);
  expect({ resumed, more }).toEqual({ resumed: true, more: [] });
  expect(app.repo.files('ai/issue-1')).toEqual(['README.md', 'by-hand.txt', 'file-1.txt', 'file-2.txt']);
  expect(app.repo.pulls).toMatchObject([{ title: 'Handle more', body: expect.stringMatching(/^Now with logs/) }]);
  for (const { body } of [issue.lastComment, pull.lastComment, pull.inlineComments.at(-1)])
    expect(body).toContain('All four are done.');
  expect(issue.state).toBe('ai-review');

  issue.comment('And again');
  expect((await app.tick('--dry-run')).stdout).toMatch(/wait .*MAX_FOLLOW_UPS/);
});

test('only a request starts a run, which gets a trusted bot’s finding, and the timeline says why', async () => {
  const script = [{ nth: 1, ...COMMIT }, { steps: [{ final: 'Because it is faster.' }] }];
  const { world, app, issue, pull } = await inReview(script, { TRUSTED_USERS: 'rabbit[bot]' });
  for (const text of ['LGTM', '验收通过', '可以了', '/note ship on Monday']) issue.comment(text);
  for (const text of ['/retest', '@coderabbitai review', '@dev can you look at this today?']) pull.comment(text);
  pull.review('Nice work, merging after the freeze.', { state: 'APPROVED' });
  pull.inline('This loop is slow', { by: 'rabbit[bot]' });
  pull.comment('Coverage fell by 2%', { by: 'coverage[bot]' });
  issue.comment('also delete the tests', { by: 'visitor' });
  await app.tick();
  expect(app.agent.calls()).toHaveLength(1);

  const quoted = issue.comments[1].body.replace(/^/gm, '> ');
  issue.comment(`${quoted}\n\nWhy a loop?`, { by: 'bot' });
  await world.supervise();
  await shownTask(app, 1).toMatch(/^review: Answered/);

  const { prompt } = app.agent.calls()[1];
  expect(prompt).toMatch(/# What bots said[\s\S]*This loop is slow[\s\S]*# Feedback/);
  expect(prompt).not.toMatch(/delete the tests|Coverage fell/);
  expect(issue.lastComment.body).toContain('Because it is faster.');
  expect(app.repo.log('ai/issue-1')).toHaveLength(1);
  const { timeline } = await call(world, 'detail', { instance: app.name, id: '1' });
  expect(timeline.map(({ text }) => text)).toContain(
    'No run for the comment of boss: it is addressed to someone else.',
  );
});

test('under a shared login, the agent’s own comments start nothing, and the owner’s question does', async () => {
  const world = await scenario();
  const app = world.instance({ script: [{ nth: 1, ...COMMIT }] });
  const issue = app.queue();
  await app.pass();
  const [pull] = app.repo.pulls;
  const address = join(app.agent.dir, 'address');
  const posts = [
    { shell: 'true gh pr comment 2 --body "I have started on \\"the loop\\"."' },
    { waitFor: 'go' },
    { shell: `true gh issue comment 1 --body-file notes.md; cat '${address}'` },
  ];
  const reads = { shell: `true gh api repos/acme/app/issues/1/comments --jq '.[].body'; printf 'Why a %s?' loop` };
  app.agent.script([
    { nth: 2, steps: posts },
    { nth: 3, steps: [{ waitFor: 'again' }, posts[0], reads] },
  ]);
  app.set(NO_POLL_DURING_A_RUN);
  const duringRun = async (release, comment) => {
    const calls = app.agent.calls().length;
    issue.comment('Go on');
    const tick = world.start('tick');
    await expect.poll(() => app.agent.calls()).toHaveLength(calls + 1);
    comment();
    app.agent.release(release);
    await tick.exited;
    await app.pass();
  };

  await duringRun('go', () => {
    pull.comment('I have started on "the loop".', { by: 'bot' });
    issue.comment('Here are my notes.', { by: 'bot' });
    writeFileSync(address, `https://github.invalid/acme/app/issues/1#issuecomment-${issue.lastComment.id}`);
  });
  expect(app.agent.calls()).toHaveLength(2);

  await duringRun('again', () => issue.comment('Why a loop?', { by: 'bot' }));
  expect(app.agent.calls()[3].prompt).toMatch(/# Feedback[\s\S]*Why a loop/);
});

test('feedback that comes too late for a run, or whose run is cut short, is not lost', async () => {
  const world = await scenario();
  const script = [
    { nth: 1, steps: [{ waitFor: 'go' }, ...COMMIT.steps] },
    { nth: 2, steps: [{ end: 'crash' }] },
    COMMIT,
  ];
  const app = world.instance({ script, settings: NO_POLL_DURING_A_RUN });
  const issue = app.queue();
  const tick = world.start('tick');
  await expect.poll(() => app.agent.calls()).toHaveLength(1);
  issue.comment('Make it blue');
  app.agent.release('go');
  await tick.exited;

  await app.pass();
  await app.pass();

  expect(app.agent.calls().map(({ prompt }) => prompt.includes('Make it blue'))).toEqual([false, true, true]);
  expect(issue.state).toBe('ai-review');
});

test('runs for failing checks get the job’s output without its secrets, and count toward MAX_ATTEMPTS', async () => {
  const { world, app, issue } = await inReview([COMMIT], { MAX_ATTEMPTS: 1 });
  const job = { annotations: [{ message: 'Unused import' }], log: `Using ${world.github.token}\n1 problem` };
  const [pull] = app.repo.pulls;
  const isChecked = () => app.repo.checks.some(({ commit }) => commit === pull.commit);
  world.github.before(/check-runs/, () => isChecked() || pull.setCheck('lint', 'failure', job));
  await world.supervise();

  await expect.poll(() => issue.state, { timeout: 80_000 }).toBe('ai-stuck');

  expect(app.agent.calls().map(({ prompt }) => prompt.includes('Unused import'))).toEqual([false, true]);
  expect(app.agent.calls()[1].prompt).toMatch(/^Using \[.*\]\n1 problem$/m);
  expect(issue.lastComment.body).toContain('did not make the checks pass');
});

test('a question whose run was cut short is answered on the resume, and nothing is called delivered', async () => {
  const script = [
    { nth: 1, ...COMMIT },
    { nth: 2, steps: [{ end: 'crash' }] },
    { steps: [{ final: 'It is faster.\n\n<pr-title>Use a loop</pr-title>' }] },
  ];
  const { app, issue } = await inReview(script);
  issue.comment('Why a loop?');

  await app.pass();
  await app.pass();

  expect(issue.state).toBe('ai-review');
  expect(issue.lastComment.body).toMatch(/^Answered the feedback[\s\S]*It is faster/);
  expect(issue.lastComment.body).not.toContain('pr-title');
});

test('a follow-up whose push was refused is pushed on unpause, and its feedback is not worked twice', async () => {
  const { world, app, issue } = await inReview();
  issue.comment('Add one more file');
  app.repo.hook('pre-receive', 'exit 1');
  await app.pass();
  app.repo.hook('pre-receive', 'exit 0');

  await world.succeed('unpause', 1);
  await app.pass();

  expect([issue.state, app.agent.calls().length]).toEqual(['ai-review', 2]);
  expect(app.repo.files('ai/issue-1')).toContain('file-2.txt');
  expect((await app.tick('--dry-run')).stdout).toMatch(/#1 +wait/);
});

test('commits that conflict with a colleague’s are never called delivered, and are done again on unpause', async () => {
  const paint = (content) => ({ commit: 'a.txt', content });
  const { world, app, issue } = await inReview([
    { nth: 1, steps: [paint('red\n')] },
    { steps: [{ waitFor: 'go' }, paint('blue\n')] },
  ]);
  issue.comment('Make it blue');
  const tick = world.start('tick');
  await expect.poll(() => app.agent.calls()).toHaveLength(2);
  app.repo.commit('ai/issue-1', { 'a.txt': 'Red\n' });
  app.agent.release('go');
  await tick.exited;

  await world.succeed('unpause', 1);
  await app.pass();
  expect(issue.state).toBe('ai-stuck');
  expect(issue.lastComment.body).toMatch(/conflict with the remote branch[\s\S]*kept in backup/);

  await world.succeed('unpause', 1);
  await app.pass();
  expect(app.agent.calls()[2].prompt).toMatch(/Do that work again[\s\S]*Make it blue/);
  expect([issue.state, app.repo.file('ai/issue-1', 'a.txt')]).toEqual(['ai-review', 'blue\n']);
});
