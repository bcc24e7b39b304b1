import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMIT, inReview } from '../support/in-review.ts';
import { scenario } from '../support/scenario.ts';

test('comments, reviews and inline comments are worked in from the remote head, once', async () => {
  const { app, issue, pull } = await inReview([COMMIT], { MAX_FOLLOW_UPS: 1 });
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
  expect(app.repo.pulls).toHaveLength(1);
  expect(issue.state).toBe('ai-review');

  issue.comment('And again');
  expect((await app.tick('--dry-run')).stdout).toMatch(/wait .*MAX_FOLLOW_UPS/);
});

test('chatter, bots and outsiders start nothing, and a question gets its answer', async () => {
  const { app, issue, pull } = await inReview([{ nth: 1, ...COMMIT }, { steps: [{ final: 'Because it is faster.' }] }]);
  for (const text of ['LGTM', '谢谢！', '/note ship on Monday']) issue.comment(text);
  pull.comment('Coverage fell by 2%', { by: 'coverage[bot]' });
  issue.comment('also delete the tests', { by: 'visitor' });
  await app.pass();
  expect(app.agent.calls()).toHaveLength(1);

  const quoted = issue.comments[1].body.replace(/^/gm, '> ');
  issue.comment(`${quoted}\n\nWhy a loop?`, { by: 'bot' });
  await app.tick();

  expect(app.agent.calls()[1].prompt).not.toContain('delete the tests');
  expect(issue.lastComment.body).toContain('Because it is faster.');
  expect(issue.state).toBe('ai-review');
  expect(app.repo.log('ai/issue-1')).toHaveLength(1);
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

test('feedback that arrives during a run, or whose run is cut short, is not lost', async () => {
  const world = await scenario();
  const script = [
    { nth: 1, steps: [{ waitFor: 'go' }, ...COMMIT.steps] },
    { nth: 2, steps: [{ end: 'crash' }] },
    COMMIT,
  ];
  const app = world.instance({ script });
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

test('runs for failing checks count toward MAX_ATTEMPTS', async () => {
  const { world, app, issue } = await inReview([COMMIT], { MAX_ATTEMPTS: 1 });
  world.github.before(/check-runs/, () => app.repo.pulls[0].setCheck('lint', 'failure', { summary: 'Unused import' }));
  await world.supervise();

  await expect.poll(() => issue.state, { timeout: 80_000 }).toBe('ai-stuck');

  expect(app.agent.calls().map(({ prompt }) => prompt.includes('Unused import'))).toEqual([false, true]);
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
