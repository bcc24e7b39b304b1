// The board's reliability trials, on the built CLI. Each takes an empty folder, throws if the board misbehaves, and
// returns what it counted.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { saveAgent, standardProfile } from '../../src/board/agents.ts';
import { auditBoard } from '../../src/board/audit.ts';
import { requireTask } from '../../src/board/tasks.ts';
import { act, board, create, fileOf } from './boards.ts';

export async function raceToClaim(root, claimers) {
  await create(root, 'T1');
  const names = Array.from({ length: claimers }, (_, index) => `agent-${index}`);
  for (const name of names) await saveAgent(root, name, () => standardProfile(name, 'L2', []));
  const ends = await Promise.all(
    names.map((name) => board(root, ['claim', '--task', 'T1', '--agent', name, '--model', 'm1'])),
  );

  assert.deepEqual(auditBoard(root, Date.now()).faults, []);
  const winners = names.filter((_, index) => ends[index].code === 0);
  const { state, trail } = requireTask(root, 'T1');
  assert.deepEqual(winners, [state.executor.name]);
  assert.equal(trail.length, 2);
  return { winners: winners.length, toldTaken: ends.filter(({ code }) => code === 3).length };
}

const COMMITS = {
  create: {
    args: `create --id T1 --title 标题 --work-key k --required-caps scheduled-task --created-by trae --complexity L1
      --delivery return_result --acceptance a --output o --evidence e --body b`,
    prepare: (root) => create(root, 'other'),
    repeat: (root) =>
      create(root, 'T1', {
        title: '标题',
        workKey: 'k',
        acceptance: ['a'],
        outputs: ['o'],
        evidence: ['e'],
        body: 'b',
      }),
    actions: ['create'],
  },
  claim: {
    args: 'claim --task T1 --agent trae --model glm-5.2 --request-id r1',
    prepare: (root) => create(root, 'T1'),
    repeat: (root) => act(root, 'T1', 'claim', 'trae', {}, { requestId: 'r1' }),
    actions: ['create', 'claim'],
  },
};

export async function killAtEveryStep(folder) {
  const counts = { kills: 0, leftPending: 0, leftHalfALine: 0 };
  for (const [name, { args, prepare, repeat, actions }] of Object.entries(COMMITS)) {
    for (let step = 1; ; step++) {
      const root = join(folder, `${name}-${step}`);
      const file = (base) => fileOf(root, 'T1', base);
      await prepare(root);
      const nodeArgs = ['--require', join(import.meta.dirname, 'die-at-write.cjs')];
      const { code, stderr } = await board(root, args.split(/\s+/), {
        nodeArgs,
        env: { DIE_AT: `${step}`, DIE_UNDER: root },
      });
      if (code === 0) break;
      assert.equal(code, 'SIGKILL', stderr);
      counts.kills++;
      if (existsSync(file('events.jsonl')) && /[^\n]$/.test(readFileSync(file('events.jsonl'), 'utf8')))
        counts.leftHalfALine++;
      assert.deepEqual(auditBoard(root, Date.now()).faults, [], `after a kill at step ${step} of ${name}`);
      if (existsSync(file('events.journal'))) {
        counts.leftPending++;
        assert.equal(requireTask(root, 'T1').trail.length, actions.length, 'a journalled commit has happened');
      }

      await repeat(root);
      const lines = readFileSync(file('events.jsonl'), 'utf8').trimEnd().split('\n');
      assert.deepEqual(
        lines.map((line) => JSON.parse(line).action),
        actions,
      );
      const { faults, alerts } = auditBoard(root, Date.now());
      assert.deepEqual([faults, alerts], [[], []]);
    }
  }
  return counts;
}
