import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { saveAgent } from '../../src/board/agents.ts';
import { create, act as moveTask, review, submit } from '../board/boards.ts';
import { REPORT, suggestions } from '../support/reports.ts';
import { scenario } from '../support/scenario.ts';
import { call, shown, shownTask } from '../support/socket.ts';
import { standIns } from '../support/stand-ins.ts';

async function supervisedBoard(script) {
  const world = await scenario();
  standIns(world);
  const app = await world.init({ board: true, script });
  await world.supervise();
  const act = (type, task, more) => call(world, 'act', { type, instance: 'app', task, ...more });
  const file = (id, name) => readFileSync(join(app.boardRoot, 'tasks', id, name), 'utf8');
  return {
    world,
    app,
    act,
    file,
    add: async (title, kind = 'code') => (await act('add', undefined, { title, body: '', kind })).task,
    statusOf: (id) => JSON.parse(file(id, 'status.json')).status,
    delivered: () => expect.poll(() => app.runs.filter((run) => run.phase === 'done' && run.outcome?.to === 'review')),
  };
}

test('a task becomes a branch and a patch, takes a reply and a rejection, and once accepted is built on', async () => {
  const { world, app, act, file, statusOf, delivered } = await supervisedBoard([
    { steps: [{ commit: 'file-{{call}}.txt' }] },
  ]);
  const { task: first } = (await world.succeed('add', '--title', 'Need a file', '--json')).json;
  const terms = ['--acceptance', 'It works', '--output', 'A branch', '--evidence', 'git log', '--body', 'Go on.'];
  const routing = ['--created-by', 'user', '--complexity', 'L1', '--delivery', 'return_result'];
  const create = (id, caps, ...more) =>
    world.succeed(
      'board',
      'create',
      '--id',
      id,
      '--title',
      id,
      '--work-key',
      id,
      '--required-caps',
      caps,
      ...more,
      ...terms,
      ...routing,
    );
  await create('foreign', 'another-worker');
  await create('last', 'worker-a', '--depends-on', 'foreign');

  await shownTask(app, first).toMatch(/^review/);
  await shownTask(app, 'last').toMatch(/^blocked: .*foreign/);
  expect(file(first, 'output/changes.patch')).toContain('+++ b/file-1.txt');
  expect(app.git('status', '--porcelain', '--branch', '--untracked-files=no')).toBe('## main');

  await act('reply', first, { text: 'One more, please.' });
  await delivered().toHaveLength(2);
  await act('reject', first, { text: 'A third is missing.' });
  await delivered().toHaveLength(3);
  const [, replied, rejected] = app.agent.calls();
  expect(replied.prompt).toContain('One more, please.');
  expect(rejected.prompt).toContain('A third is missing.');
  expect(app.git('diff', '--name-only', 'main', app.runs[0].branch)).toBe('file-1.txt\nfile-2.txt\nfile-3.txt');
  expect(file(first, 'output/changes.patch')).toMatch(/file-1\.txt[\s\S]*file-3\.txt/);

  await act('accept', first);
  expect(statusOf(first)).toBe('done');
  await create('next', 'worker-a', '--depends-on', first);
  await shownTask(app, 'next').toMatch(/^review/);
  expect(app.git('ls-tree', '--name-only', 'ai/issue-next')).toContain('file-3.txt');
  await world.succeed('unblock', 'app', 'last');
  await delivered().toHaveLength(5);
  await world.succeed('audit');
  await world.succeed('board', 'audit');
});

test('a run is paused, resumed, stopped with a backup, and reopened', async () => {
  const { world, app, act, add, statusOf, delivered } = await supervisedBoard([
    {
      nth: [1, 2],
      steps: [{ commit: 'a.txt' }, { write: 'draft.txt' }, { say: 'waiting in {{call}}' }, { hang: true }],
    },
    { steps: [{ commit: 'b.txt' }] },
  ]);
  const id = await add('Take your time');
  await expect.poll(() => app.log).toContain('waiting in 1');
  await world.succeed('pause', 'app', id);
  await shownTask(app, id).toMatch(/^paused: paused by the operator/);
  expect(statusOf(id)).toBe('claimed');

  await act('unpause', id);
  await expect.poll(() => app.log).toContain('waiting in 2');
  expect(app.agent.calls()[1].resumed).toBeTruthy();
  await act('stop', id);
  await shownTask(app, id).toMatch(/^stuck/);
  expect(statusOf(id)).toBe('dlq');
  expect((await call(world, 'backups'))[0].files).toContain('draft.txt');

  await act('reopen', id);
  await delivered().toHaveLength(1);
  expect([statusOf(id), app.agent.calls().length]).toEqual(['awaiting_review', 3]);
  await world.succeed('audit');
});

test('a report lands in output/, and each follow-up that it suggests is made once', async () => {
  const { world, app, act, add, file, delivered } = await supervisedBoard([
    { steps: [{ final: `${REPORT}\n\n${suggestions()}` }] },
  ]);
  app.set({ MAX_OPEN_REVIEWS: 1 });
  const id = await add('Why is it slow?', 'investigate');
  await delivered().toHaveLength(1);
  expect(file(id, 'output/report.md')).toContain('201 queries');

  const queued = () =>
    shown(world, ({ tasks }) =>
      tasks
        .filter(({ state }) => state === 'todo')
        .map(({ kind, title }) => `${kind} ${title}`)
        .sort(),
    );
  await act('follow-ups', id, { numbers: [2] });
  await queued().toEqual(['test Measure it again']);
  await act('reply', id, { text: 'create follow-ups: all' });
  await queued().toEqual(['code Use a join', 'investigate Look at the index', 'test Measure it again']);
  await expect(act('follow-ups', id)).rejects.toThrow('suggests no');
  expect(app.agent.calls()).toHaveLength(1);
  await world.succeed('audit');
});

test('a verdict does not cover a commit that reached the branch during the review', async () => {
  const world = await scenario();
  world.agent.script([
    { when: 'independent reviewer', steps: [{ waitFor: 'go' }, { final: 'VERDICT: PASS' }] },
    { steps: [{ commit: 'a.txt' }] },
  ]);
  const app = world.instance({ board: true, settings: { REVIEWER_CMD: world.agent.command } });
  await world.supervise();
  await call(world, 'act', { type: 'add', instance: 'app', title: 'Need an a', body: '', kind: 'code' });
  await expect.poll(() => app.agent.calls()).toHaveLength(2);
  const [{ branch }] = app.runs;
  const asUser = ['-c', 'user.name=tester', '-c', 'user.email=tester@localhost'];
  app.git(
    'update-ref',
    `refs/heads/${branch}`,
    app.git(...asUser, 'commit-tree', `${branch}^{tree}`, '-p', branch, '-m', 'Later'),
  );
  app.agent.release('go');

  await expect.poll(() => app.runs[1]).toMatchObject({ phase: 'done', outcome: { cause: 'unverified' } });
  await expect.poll(() => app.log).toMatch(/reviewer passed|Not verified/);
  expect(app.log).not.toContain(`passed commit ${app.runs[1].place.commit.slice(0, 7)}`);
});

test('a reply during the review is worked in although the reviewer passes, and only then is the task done', async () => {
  const { app, act, add, statusOf } = await supervisedBoard([
    { when: 'independent reviewer', steps: [{ waitFor: 'go' }, { final: 'VERDICT: PASS' }] },
    { steps: [{ commit: 'file-{{call}}.txt' }] },
  ]);
  app.set({ REVIEWER_CMD: app.agent.command });
  const id = await add('Need a flag');
  await expect.poll(() => app.agent.calls()).toHaveLength(2);

  await act('reply', id, { text: 'Call it --fast.' });
  app.agent.release('go');

  await expect.poll(() => statusOf(id)).toBe('done');
  expect(app.runs.map(({ role }) => role)).toEqual(['author', 'reviewer', 'author', 'reviewer']);
  expect(app.agent.calls()[2].prompt).toContain('Call it --fast.');
});

test('a task learns the branch of its dependency, and goes to a person if the board bars its reviewer', async () => {
  const world = await scenario();
  const script = [
    { when: 'independent reviewer', steps: [{ final: 'VERDICT: PASS' }] },
    { steps: [{ commit: '{{call}}.txt' }] },
  ];
  world.agent.script(script);
  const app = world.instance({ board: true, settings: { REVIEWER_CMD: world.agent.command } });
  await create(app.boardRoot, 'T', { requiredCaps: ['worker-a'] });
  await create(app.boardRoot, 'U', { requiredCaps: ['worker-a'], dependsOn: ['T'], complexity: 'L2' });
  await app.pass();
  await saveAgent(app.boardRoot, 'worker-a-reviewer', (agent) => ({ ...agent, max_review_level: 'L1' }));
  for (let pass = 0; pass < 3; pass++) await app.pass();

  expect(app.agent.calls().at(-1).prompt).toContain('Its work is on the branch ai/issue-T,');
  expect((await world.succeed('status')).stdout).toMatch(/review +app +U .*Not verified: by the board/);
});

test('an outside agent’s delivery takes no reply, and a rejection reaches it in REVIEW.md', async () => {
  const { app, act, file } = await supervisedBoard([]);
  await create(app.boardRoot, 'G', { requiredCaps: ['codex'], governance: true });
  await moveTask(app.boardRoot, 'G', 'activate', 'user');
  await moveTask(app.boardRoot, 'G', 'claim', 'codex');
  await submit(app.boardRoot, 'G', 'codex');
  await review(app.boardRoot, 'G', 'claude', 'pass');

  await expect(act('reply', 'G', { text: 'Add a flag.' })).rejects.toThrow(/codex delivered G.*Reject it/);
  await act('reject', 'G', { text: 'Wrong colour.' });
  expect(file('G', 'REVIEW.md')).toMatch(/FAIL.*Wrong colour\./s);
});

test('with no remote, a task’s branch that is checked out for review gives neither the policy nor the base', async () => {
  const world = await scenario();
  const script = [{ steps: [{ commit: '.ccloop-policy.env', content: 'TEST_COMMAND=false\n' }] }];
  const app = world.instance({ board: true, script, policy: { TEST_COMMAND: 'true' } });
  app.git('branch', '--move', 'trunk');
  await create(app.boardRoot, 'T', { requiredCaps: ['worker-a'] });
  await app.pass();
  app.git('checkout', 'ai/issue-T');
  await create(app.boardRoot, 'U', { requiredCaps: ['worker-a'] });
  await app.pass();

  expect(app.runs.map(({ terms }) => [terms.base, terms.testCommand])).toEqual(Array(2).fill(['trunk', 'true']));
});
