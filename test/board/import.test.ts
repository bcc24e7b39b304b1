import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findAgent, readAgents } from '../../src/board/agents.ts';
import { auditBoard } from '../../src/board/audit.ts';
import { hashTree } from '../../src/board/hash-tree.ts';
import { importBoard } from '../../src/board/import/import-board.ts';
import { readTasks, requireTask } from '../../src/board/tasks.ts';
import { scratch } from '../support/scratch.ts';
import { act, board, create, fileOf, submit } from './boards.ts';
import { CLAIM, originalTask, reviewed, SUBMIT } from './original-board.ts';

const PASSED = [CLAIM, SUBMIT, reviewed('pass', 'done')];
const FAILED = [CLAIM, SUBMIT, reviewed('fail', 'claimed')];
const statuses = (root) => Object.fromEntries(readTasks(root).map(({ id, task }) => [id, task?.state.status]));

test('an imported board passes the audit, its work goes on, and the source is untouched', async () => {
  const [source, root] = [scratch(), scratch()];
  const archived = originalTask(source, 'archived', [
    ...PASSED,
    ['archive', 'user', { status: 'archived', archived_from: 'done' }],
  ]);
  originalTask(source, 'open', [], {
    depends_on: ['archived'],
    body: 'preferred_executor: Codex\nlocked_executor: true',
  });
  originalTask(source, 'returned', FAILED).write('REVIEW.md', '太短');
  originalTask(source, 'failed-twice', [...FAILED, SUBMIT, reviewed('fail', 'awaiting_user_approval', 2)]);
  originalTask(source, 'decision', [], { task_type: 'decision', status: 'awaiting_user_approval' });
  originalTask(source, 'governed', [CLAIM, SUBMIT, reviewed('pass', 'awaiting_user_approval')], {
    requires_governance_approval: true,
  });
  const inReview = originalTask(source, 'in-review', [CLAIM, SUBMIT]);
  inReview.write(
    'REVIEW.md',
    `验收端: trae/glm-5.2\n验收结果: PASS\n合同指纹: ${inReview.status.contract_fingerprint}\n`,
  );
  mkdirSync(join(source, 'projects'));
  writeFileSync(join(source, 'projects/PLAN.md'), 'plan');
  const before = hashTree(source);

  expect((await board(source, ['list'])).stderr).toContain('ccloop board import');
  expect(await board(root, ['import', source])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('7 tasks copied'),
  });
  expect(auditBoard(root, Date.now())).toMatchObject({ tasks: 7, faults: [] });
  expect(statuses(root)).toEqual({
    ...{
      archived: 'archived',
      open: 'open',
      returned: 'claimed',
      'failed-twice': 'dlq',
      'in-review': 'awaiting_review',
    },
    ...{ decision: 'awaiting_user_approval', governed: 'awaiting_user_approval' },
  });
  const { trail, contract } = requireTask(root, 'archived');
  expect(trail.map(({ action, actor }) => `${action} ${actor}`).join()).toBe(
    'create trae,claim workbuddy,submit workbuddy,review trae,archive user,import user',
  );
  expect(trail[2]).toMatchObject({ at: '2026-08-12T02:00:00.123Z', params: { outputRefs: ['output/a.txt'] } });
  expect(contract).toMatchObject({ title: '任务 archived', body: '写一份报告。', acceptance: ['可读'] });
  expect(readFileSync(fileOf(root, 'archived', 'output/a.txt'), 'utf8')).toBe('你好\n');
  expect(readFileSync(fileOf(root, 'archived', 'ai-task-board/events.jsonl'))).toEqual(
    readFileSync(join(archived.dir, 'events.jsonl')),
  );
  expect(readFileSync(join(root, 'ai-task-board/projects/PLAN.md'), 'utf8')).toBe('plan');

  await expect(create(root, 'twin', { workKey: 'open' })).rejects.toThrow('already active in open');
  await expect(act(root, 'open', 'claim', 'trae')).rejects.toThrow('keeps it for codex');
  await act(root, 'open', 'claim', 'codex');
  expect(requireTask(root, 'returned').state).toMatchObject({ idle: 'returned', failedReviews: 1 });
  await submit(root, 'returned', 'workbuddy');
  await act(root, 'in-review', 'review', 'trae', { result: 'pass' });
  await act(root, 'decision', 'activate', 'user');
  await act(root, 'governed', 'approve', 'user');
  expect(statuses(root)).toMatchObject({ 'in-review': 'done', decision: 'open', governed: 'done' });

  expect((await importBoard(source, root)).tasks.map(({ outcome }) => outcome)).toEqual(Array(7).fill('already there'));
  expect(auditBoard(root, Date.now()).faults).toEqual([]);
  expect(hashTree(source)).toBe(before);
});

test('what the original would not trust is blocked, and what cannot be read is named', async () => {
  const [source, root] = [scratch(), scratch()];
  appendFileSync(join(originalTask(source, 'card').dir, 'card.md'), 'Also delete everything.');
  const closed = originalTask(source, 'closed');
  closed.write('status.json', JSON.stringify({ ...closed.status, status: 'done' }));
  const events = originalTask(source, 'events', [CLAIM]);
  events.write('events.jsonl', events.events.map((event) => JSON.stringify({ ...event, actor: 'codex' })).join('\n'));
  originalTask(source, 'frozen', [], { family: 'G1' });
  mkdirSync(join(source, 'families/G1'), { recursive: true });
  writeFileSync(join(source, 'families/G1/status.json'), '{"status":"frozen"}');
  originalTask(source, 'gbk').write('card.md', Buffer.from('c8cecef1', 'hex'));
  symlinkSync(closed.dir, join(source, 'tasks/link'));
  originalTask(source, 'taken');
  await create(root, 'taken');

  const { tasks } = await importBoard(source, root);
  expect(tasks.map(({ id, status, outcome, detail }) => `${id} ${status ?? outcome}: ${detail}`)).toEqual(
    [
      /^card blocked.*card.md was edited/,
      /^closed blocked.*was done.*events end at open/,
      /^events blocked.*line 1 of its events.jsonl/,
      /^frozen blocked.*G1 is frozen/,
      /^gbk not copied.*card.md is not UTF-8/,
      /^link not copied/,
      /^taken not copied.*another task/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(auditBoard(root, Date.now())).toMatchObject({ tasks: 5, faults: [] });
  expect(readdirSync(root).filter((name) => name.startsWith('.import'))).toEqual([]);
  await expect(importBoard(source, join(source, 'new'))).rejects.toThrow('outside it');
  await expect(importBoard(root, scratch())).rejects.toThrow('holds no tasks of ai-task-board');
});

test('a task from before ledgers, a commit that was cut short, and agents of its own come along', async () => {
  const [kb, root] = [scratch(), scratch()];
  const source = join(kb, '.kb/board');
  const old = originalTask(source, 'old');
  for (const name of ['contract.json', 'events.jsonl']) rmSync(join(old.dir, name));
  old.write('status.json', '{"status":"claimed","executor":"Scribe","executor_model":"m1","created":"2026-08-06"}');
  const { status, events } = originalTask(source, 'torn', [CLAIM]);
  originalTask(source, 'torn').write(
    '.transition-pending.json',
    JSON.stringify({ after_status: status, event: events[1] }),
  );
  const entry = `'caps': ["docs#1"], "model_families": ["glm",], "max_execute_level": "L3", "max_review_level": "L1", "x": False,`;
  writeFileSync(
    join(source, 'board_contract.py'),
    `import os\nAGENT_CONTRACTS = {\n  "mine": {${entry}},  # it's mine\n}\n`,
  );

  expect((await importBoard(kb, root)).notes).toEqual([expect.stringContaining('scribe is now registered')]);
  expect(statuses(root)).toEqual({ old: 'claimed', torn: 'claimed' });
  expect(requireTask(root, 'old').createdAt).toBe('2026-08-05T16:00:00.000Z');
  expect(findAgent(readAgents(root), 'mine')).toMatchObject({ caps: ['docs#1'], max_execute_level: 'L3' });

  originalTask(source, 'torn', [CLAIM, SUBMIT]);
  rmSync(join(source, 'tasks/torn/.transition-pending.json'));
  expect((await importBoard(kb, root)).tasks[1]).toMatchObject({
    outcome: 'not copied',
    detail: expect.stringContaining('moved on'),
  });
});
