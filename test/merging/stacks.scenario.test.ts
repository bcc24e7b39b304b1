import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { create } from '../board/boards.ts';
import { changedBy, dependsOn, doing, pullOf, untilQuiet } from '../support/night.ts';
import { REPORT } from '../support/reports.ts';
import { scenario } from '../support/scenario.ts';

/** Each rewrites the line of the one before, and can only do so on that one's code. */
const CHAIN = [
  doing('one', 'echo 1 > count && touch one'),
  doing('two', 'grep -qx 1 count && echo 2 > count && touch two'),
  doing('three', 'grep -qx 2 count && echo 3 > count && touch three'),
];

async function chainOf(length, { script = [], ...options } = {}) {
  const world = await scenario();
  const app = world.instance({ script: [...script, ...CHAIN], ...options });
  const issues = [];
  for (const title of ['one', 'two', 'three'].slice(0, length)) {
    issues.push(app.queue({ title, body: issues.length > 0 ? dependsOn(issues.at(-1)) : '' }));
  }
  const rows = await untilQuiet(app);
  return { world, app, issues, rows, pulls: issues.map((issue) => pullOf(app, issue)) };
}

test.each(['merge', 'squash'])('a chain of three runs through, and is merged by %s', async (method) => {
  const { world, app, issues, pulls, rows } = await chainOf(3, { policy: { TEST_COMMAND: 'test -f count' } });
  app.repo.mergeMethods = method === 'merge' ? ['merge', 'squash'] : ['squash'];
  app.repo.deletesMergedBranches = method === 'merge';

  expect(pulls.map(({ base }) => base)).toEqual(['main', 'ai/issue-1', 'ai/issue-2']);
  expect(pulls.map(changedBy)).toEqual([
    ['count', 'one'],
    ['count', 'two'],
    ['count', 'three'],
  ]);
  expect(pulls[2].body).toContain('Builds on #2');
  expect(rows.map(({ group, delivery }) => [group, delivery.order, delivery.buildsOn])).toEqual([
    ['ready', 1, undefined],
    ['ready', 2, ['#1']],
    ['ready', 3, ['#2']],
  ]);

  const shown = await world.succeed('merge', 3, '--dry-run');
  expect(shown.stdout).toMatch(new RegExp(`by ${method}.*\\n.* #1 one\\n.* #2 two \\(builds on #1\\)\\n.* #3 three`));
  expect(await world.ccloop('merge', '--all')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('--yes') });
  expect(pulls.filter(({ merged }) => merged)).toEqual([]);

  expect((await world.succeed('merge', '--all', '--yes')).stdout).toContain('merged #1, #2, #3.');
  expect(app.repo.files('main')).toEqual(expect.arrayContaining(['one', 'two', 'three']));
  expect(app.repo.file('main', 'count')).toBe('3\n');
  expect(app.repo.pulls.map(({ merged }) => merged)).toEqual([true, true, true]);
  expect(issues.filter(({ isOpen }) => isOpen)).toEqual([]);
  expect((await world.succeed('merge', '--all', '--yes')).stdout).toContain('nothing is ready');
  expect(app.agent.calls()).toHaveLength(3);
});

test('children follow a parent that changes, and one that is squashed with its branch deleted, with no agent', async () => {
  const script = [{ when: 'Add more', steps: [{ commit: 'more' }] }];
  const { app, issues, pulls } = await chainOf(3, { script });

  pulls[0].comment('Add more');
  await untilQuiet(app);
  expect(app.repo.files('ai/issue-3')).toContain('more');

  const before = app.repo.head('ai/issue-2');
  pulls[0].merge({ squash: true, deleteBranch: true });
  await untilQuiet(app);

  const [second, third] = [pullOf(app, issues[1]), pulls[2]];
  expect([pulls[1].isOpen, second.isOpen, second.base, third.base]).toEqual([false, true, 'main', 'ai/issue-2']);
  expect([second, third].map(changedBy)).toEqual([
    ['count', 'two'],
    ['count', 'three'],
  ]);
  expect(second.body).not.toContain('Builds on');
  expect(app.repo.git('merge-base', before, 'ai/issue-2')).toBe(before);

  const head = app.repo.head('ai/issue-3');
  second.merge();
  await untilQuiet(app);
  expect([third.base, third.commit, changedBy(third)]).toEqual(['main', head, ['count', 'three']]);
  expect(app.agent.calls()).toHaveLength(4);
});

test('a parent that is closed unmerged holds its children, delivered or not', async () => {
  const { world, app, issues, pulls } = await chainOf(2, { settings: { NOTIFY_COMMAND: 'cat >> "$SHARED/told"' } });
  const third = app.queue({ title: 'three', body: dependsOn(issues[0]) });
  pulls[0].close();
  pulls[1].comment('Rename it');

  const rows = await untilQuiet(app);

  expect(rows.find(({ id }) => id === '2')).toMatchObject({
    group: 'needs-you',
    reason: expect.stringMatching(/^held: it builds on #1/),
  });
  expect([third.state, third.conversation]).toEqual([
    'ai-blocked',
    expect.stringContaining('closed without being merged'),
  ]);
  expect((await world.ccloop('merge', 2, '--yes')).exitCode).toBe(1);
  expect([app.agent.calls().length, pulls[1].merged]).toEqual([2, false]);
  expect(readFileSync(join(world.shared, 'told'), 'utf8').match(/"event":"held"/g)).toHaveLength(1);
});

test('the branch’s rules choose the method, and a merge queue is given no child before its parent is merged', async () => {
  const { world, app, pulls } = await chainOf(2, { script: [doing('apart', 'touch apart')] });
  const apart = app.queue({ title: 'apart' });
  await untilQuiet(app);
  app.repo.hasMergeQueue = true;
  app.repo.rules = [{ type: 'pull_request', parameters: { allowed_merge_methods: ['merge'] } }];
  app.repo.rules.push({ type: 'required_linear_history' });
  expect((await world.ccloop('merge', '--all', '--yes')).stderr).toContain('allows no way of merging into main');

  app.repo.rules.shift();
  const { exitCode, json } = await world.ccloop('merge', '--all', '--yes', '--json');

  expect([exitCode, json.plans[0].method, pulls[1].base]).toEqual([1, 'squash', 'ai/issue-1']);
  expect(json.results).toMatchObject([
    {
      merged: [],
      queued: [{ ref: '#1' }, { ref: `#${apart.number}` }],
      failed: [{ ref: '#2', reason: expect.stringContaining('#1, which the merge queue has yet to merge') }],
    },
  ]);
});

test('several parents give their merge and their reports, or a reason to wait', async () => {
  const world = await scenario();
  const app = world.instance({
    script: [
      doing('left', 'echo left > shared'),
      doing('rival', 'echo rival > shared'),
      doing('right', 'touch right'),
      doing('both', 'test -f shared -a -f right && touch both'),
      { steps: [{ final: REPORT }] },
    ],
    policy: { MERGE_METHOD: 'squash' },
  });
  const [left, right, rival] = ['left', 'right', 'rival'].map((title) => app.queue({ title }));
  const study = app.queue({ title: 'study', kind: 'investigate' });
  const both = app.queue({ title: 'both', body: dependsOn(left, study) }).blockBy(right);
  const torn = app.queue({ title: 'torn', body: dependsOn(left, rival) });

  const rows = await untilQuiet(app);

  const pull = pullOf(app, both);
  expect([pull.base, changedBy(pull)]).toEqual([`ai-base/${both.number}`, ['both']]);
  expect(app.agent.calls().at(-1).prompt).toContain(`The report of #${study.number}`);
  expect(rows.find(({ title }) => title === 'torn').reason).toContain('its parent #3 conflicts with #1 in shared');
  expect(torn.state).toBe('ai-todo');

  await world.succeed('merge', both.number, '--yes');
  expect(app.repo.files('main')).toEqual(expect.arrayContaining(['shared', 'right', 'both']));
  expect([pull.merged, app.repo.head(`ai-base/${both.number}`)]).toEqual([true, undefined]);
  expect((await world.succeed('merge', left.number, both.number)).stdout).toContain('Merged already: 1, 5.');
});

test('on a board a chain is merged into the checked-out base, but never over uncommitted work', async () => {
  const world = await scenario();
  const app = world.instance({ board: true, script: CHAIN, settings: { MERGE_METHOD: 'squash' } });
  let dependsOn = [];
  for (const id of ['1one', '2two', '3three']) {
    await create(app.boardRoot, id, { title: id.slice(1), requiredCaps: ['worker-a'], dependsOn });
    dependsOn = [id];
  }
  await untilQuiet(app);
  app.write('two', 'mine');

  const first = await world.ccloop('merge', '--all', '--yes');

  expect(first).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/merged 1one\.[\s\S]*2two two: .*git refused[\s\S]*3three three: it builds on 2two/),
  });
  expect(readFileSync(join(app.workdir, 'two'), 'utf8')).toBe('mine');

  rmSync(join(app.workdir, 'two'));
  app.set({ MERGE_METHOD: 'rebase' });
  await world.succeed('merge', '1one', '3three', '--yes');
  expect(app.git('log', '-3', '--format=%s')).toBe('three\ntwo\none (1one)');
  expect([app.git('status', '--porcelain'), app.git('show', 'main:count')]).toEqual(['', '3']);
  expect(await untilQuiet(app)).toEqual([]);
});
