import { appendFileSync, cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { auditBoard } from '../../src/board/audit.ts';
import { repairTask } from '../../src/board/transition.ts';
import { appendToLedger } from '../../src/ledger/instance-ledger.ts';
import { DAY } from '../../src/text/time.ts';
import { builtEnv, scratch } from '../support/scratch.ts';
import { act, board, ccloop, create, fileOf, submitted } from './boards.ts';

const edit = (change) => (path) => writeFileSync(path, change(readFileSync(path, 'utf8')));
const without = (index) => edit((text) => `${text.trimEnd().split('\n').toSpliced(index, 1).join('\n')}\n`);
const intoFolder = (path) => {
  rmSync(path);
  mkdirSync(path);
};

test.for([
  ['an edited card', 'card.md', edit((text) => text.replace('It works', 'Anything')), /card.md was edited/, true],
  [
    'an edited contract',
    'contract.json',
    edit((text) => text.replace('It works', 'x')),
    /contract.json was edited/,
    true,
  ],
  [
    'an edited status',
    'status.json',
    edit((text) => text.replace('awaiting_review', 'done')),
    /status.json was edited/,
    true,
  ],
  ['a deleted status', 'status.json', rmSync, /status.json is missing/, true],
  ['an edited event', 'events.jsonl', edit((text) => text.replace('workbuddy', 'codex')), /line 2 was edited/, false],
  ['a removed event', 'events.jsonl', without(1), /line 2 does not follow/, false],
  ['a cut tail', 'events.jsonl', without(-1), /was cut/, false],
  ['a line cut in half', 'events.jsonl', edit((text) => text.slice(0, -30)), /line 3 is cut short/, false],
  ['a deleted ledger', 'events.jsonl', rmSync, /events.jsonl is missing/, false],
  ['a card that cannot be read', 'card.md', intoFolder, /a folder stands in place/, false],
  ['a damaged journal', 'events.journal', (path) => writeFileSync(path, '{'), /journal is damaged/, false],
])('%s fails the audit, and quarantines that task alone', async ([, name, tamper, problem, fixable]) => {
  const root = scratch();
  await submitted(root, 'bad');
  await create(root, 'good');
  tamper(fileOf(root, 'bad', name));

  expect(auditBoard(root, Date.now()).faults).toEqual([{ task: 'bad', problem: expect.stringMatching(problem) }]);
  await expect(act(root, 'bad', 'reopen', 'user')).rejects.toThrow(/bad is quarantined/);
  expect((await act(root, 'good', 'claim', 'trae')).status).toBe('claimed');

  const fixed = await repairTask(root, 'bad').then(
    ({ state }) => state.status,
    () => 'refused',
  );
  expect(fixed).toBe(fixable ? 'awaiting_review' : 'refused');
});

test("a copy of a task's folder is not a second task", async () => {
  const root = scratch();
  await create(root, 'T1');
  cpSync(join(root, 'tasks/T1'), join(root, 'tasks/T2'), { recursive: true });
  writeFileSync(join(root, 'tasks/notes.txt'), 'a stray file is no task');
  expect(auditBoard(root, Date.now()).faults).toEqual([{ task: 'T2', problem: 'its folder holds the task T1' }]);
});

test('the audit reports leases, alerts and counts, and its tree hash follows the files', async () => {
  const root = scratch();
  await create(root, 'held');
  await act(root, 'held', 'claim', 'trae');
  await submitted(root, 'hard', 'claude', { complexity: 'L4' });
  await create(root, 'odd', { requiredCaps: ['juggling'] });
  await board(root, ['agents', 'add', 'codex', '--max-review-level', 'L1']);

  const audit = auditBoard(root, Date.now() + 2 * DAY);
  expect(audit).toMatchObject({ faults: [], events: 6, counts: { claimed: 1, awaiting_review: 1 } });
  expect(audit.leases).toMatchObject([{ task: 'held', holder: 'trae', expired: true }]);
  expect(audit.alerts.map(({ problem }) => problem).join()).toMatch(
    /unreviewed for 2d.*no eligible reviewer.*expired.*no agent has its caps/,
  );
  expect(audit.tree.after).toBe(audit.tree.before);
  appendFileSync(fileOf(root, 'hard', 'PROGRESS.md'), '.');
  expect(auditBoard(root, Date.now()).tree.before).not.toBe(audit.tree.after);
});

test("both audit commands exit 1 and name what is damaged, in an instance's ledger or on its board", async () => {
  const stateDir = scratch();
  const root = join(stateDir, 'board');
  const env = builtEnv(join(stateDir, 'home'), { CCLOOP_STATE_DIR: stateDir });
  writeFileSync(join(stateDir, '.env'), `WORKER_ID=w\nWORKDIR=${stateDir}\nBOARD_ROOT=${root}\n`);
  await create(root, 'T1');
  await appendToLedger(stateDir, { action: 'claim', requestId: '1', actor: 'w', params: {} });
  expect(await ccloop(['audit'], { env })).toMatchObject({ code: 0, stdout: expect.stringContaining('board: 1 task') });

  rmSync(join(stateDir, 'events.jsonl'));
  appendFileSync(fileOf(root, 'T1', 'card.md'), 'more');
  const { code, stdout } = await ccloop(['audit'], { env });
  expect([code, stdout]).toEqual([1, expect.stringMatching(/FAULT events.jsonl is missing.*FAULT T1: card.md/s)]);
  expect(await ccloop(['board', 'audit'], { env })).toMatchObject({ code: 1, stderr: expect.stringContaining('T1') });
});
