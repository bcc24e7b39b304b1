import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { create, review } from '../board/boards.ts';
import { inReview } from '../support/in-review.ts';
import { changedBy, doing, pullOf, RESOLVES, untilQuiet } from '../support/night.ts';
import { scenario } from '../support/scenario.ts';

async function nightOf(titles, { script = [RESOLVES], ...options } = {}) {
  const world = await scenario();
  const rules = [
    ...script,
    ...titles.map((title) => doing(title, title === 'apart' ? 'touch apart' : `echo ${title} >> list`)),
  ];
  const app = world.instance({ script: rules, files: { list: 'start\n' }, ...options });
  const issues = titles.map((title) => app.queue({ title }));
  await untilQuiet(app);
  return { world, app, issues, pulls: issues.map((issue) => pullOf(app, issue)) };
}

test('of five that touch one file one is merged, and the other four become mergeable with no one’s help', async () => {
  const { app, pulls } = await nightOf(['a', 'b', 'c', 'd', 'e', 'apart'], {
    policy: { TEST_COMMAND: 'grep -q start list' },
  });
  const untouched = pulls.pop();
  const head = untouched.commit;

  pulls.shift().merge({ squash: true });
  await untilQuiet(app);

  for (const pull of pulls) {
    expect(app.repo.git('merge-base', 'main', pull.branch)).toBe(app.repo.head());
    expect(app.repo.file(pull.branch, 'list').trim().split('\n').sort()).toEqual(['a', pull.title, 'start']);
    expect(pull.body).toContain(`passed. It ran in a new clone of ${pull.commit.slice(0, 8)}`);
  }
  expect([untouched.commit, app.agent.calls().length, app.repo.issues.length]).toEqual([head, 10, 6]);
});

test('conflicts are only shown with FIX_CONFLICTS=false, and an agent that gives up is asked once for each base commit', async () => {
  const script = [{ when: 'has stopped at conflicts', steps: [{ final: 'They cannot both hold.' }] }];
  const { app, issues, pulls } = await nightOf(['a', 'b'], { script, policy: { FIX_CONFLICTS: false } });
  const head = pulls[1].commit;
  pulls[0].merge();

  expect(await untilQuiet(app)).toMatchObject([
    { group: 'needs-you', reason: 'conflicts with main in list', delivery: { conflicts: ['list'] } },
  ]);
  expect(app.agent.calls()).toHaveLength(2);

  app.repo.commit('main', { '.ccloop-policy.env': '' });
  app.git('fetch', '--quiet');
  await expect
    .poll(() => untilQuiet(app))
    .toMatchObject([{ group: 'needs-you', reason: expect.stringContaining('the agent did not resolve that') }]);
  expect([app.agent.calls().length, pulls[1].commit, issues[1].state]).toEqual([3, head, 'ai-review']);
  expect(issues[1].conversation).toContain('They cannot both hold.');
});

const REBASE = { when: '# Feedback', steps: [{ shell: 'git rebase -q origin/main' }] };

test('a rebase that was asked for is pushed, and holds only the pull request’s own work', async () => {
  const { app, pull } = await inReview([REBASE, { steps: [{ commit: 'own' }] }]);
  app.repo.commit(pull.branch, { theirs: 'x' });
  app.repo.commit('main', { later: 'x' });
  pull.comment('Please rebase');

  await app.pass();

  expect(app.repo.log(pull.branch)).toEqual(['Add own', 'Change theirs']);
  expect(app.repo.git('rev-parse', `${pull.branch}~2`)).toBe(app.repo.head());
  expect(changedBy(pull)).toEqual(['own', 'theirs']);
});

test('a rewrite is never forced if nobody asked for it, and never pushed if it drops another’s commit', async () => {
  const { app, issue, pull } = await inReview([
    { when: 'Squash', steps: [{ shell: 'git reset -q --soft origin/main && git commit -qm All' }] },
    { when: '# Feedback', steps: [{ shell: 'echo new > own && git commit -qa --amend -m Amended' }] },
    { steps: [{ commit: 'own' }] },
  ]);
  const first = pull.commit;
  pull.comment('Change the word');
  await app.pass();
  expect([app.repo.git('merge-base', first, pull.branch), app.repo.file(pull.branch, 'own')]).toEqual([first, 'new\n']);

  const theirs = app.repo.commit(pull.branch, { theirs: 'x' });
  pull.comment('Squash it');
  await app.pass();
  expect([pull.commit, issue.state]).toEqual([theirs, 'ai-paused']);
  expect(issue.lastComment.body).toMatch(/lacks commits that someone else made[\s\S]*Boss.*Change theirs/);
});

test('work that is merged into another base than the default branch shows as merged, and frees its place and folder', async () => {
  const world = await scenario();
  const app = world.instance({
    script: [{ steps: [{ commit: 'file-{{call}}' }] }],
    policy: { BASE_BRANCH: 'develop' },
    settings: { MAX_OPEN_REVIEWS: 1 },
  });
  app.repo.commit('develop', { begun: 'x' });
  const [first, second] = [app.queue(), app.queue()];
  await untilQuiet(app);
  expect(second.state).toBe('ai-todo');

  pullOf(app, first).merge();
  const rows = await untilQuiet(app);

  expect(rows[0]).toMatchObject({ id: '1', group: 'done', reason: 'merged into develop', delivery: { merged: true } });
  expect([second.state, existsSync(join(app.stateDir, 'workspaces/1'))]).toEqual(['ai-review', false]);
});

test('on a board the agent resolves a conflict as soon as a merge makes it, unless the task is done', async () => {
  const world = await scenario();
  const ids = ['a', 'b', 'c'];
  const script = [RESOLVES, ...ids.map((id) => doing(id, `echo ${id} >> list`))];
  const app = world.instance({ board: true, script, files: { list: 'start\n' } });
  for (const id of ids) await create(app.boardRoot, id, { title: id, requiredCaps: ['worker-a'] });
  await untilQuiet(app);
  for (const id of ['a', 'c']) await review(app.boardRoot, id, 'user', 'pass');

  await world.succeed('merge', '--all', '--yes');
  await untilQuiet(app);

  expect((await world.succeed('digest', '--json')).json).toMatchObject({
    needsYou: [{ id: 'c', line: 'conflicts with main in list; it is done on the board, so merge it by hand' }],
    ready: [{ id: 'b' }],
  });
  expect(app.git('show', 'ai/issue-b:list')).toBe('start\nb\na');
});
