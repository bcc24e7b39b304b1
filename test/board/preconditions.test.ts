import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { agentWarnings, readAgents, saveAgent, standardProfile } from '../../src/board/agents.ts';
import { readTasks, requireTask } from '../../src/board/tasks.ts';
import { fingerprint } from '../../src/ledger/chain.ts';
import { familyOf, ineligibility } from '../../src/workflow/reviewers.ts';
import { scratch } from '../support/scratch.ts';
import { act, board, create, fileOf, review, submit, submitted } from './boards.ts';

const refused = (promise, message, exitCode = 2) =>
  expect(promise).rejects.toMatchObject({ message: expect.stringMatching(message), exitCode });

describe('create', () => {
  test('the same again succeeds; an id or an active work key is taken', async () => {
    const root = scratch();
    await create(root, 'T1');
    expect((await create(root, 'T1')).repeated).toBe(true);
    await refused(create(root, 'T1', { body: 'Other' }), /taken by a different task/, 3);
    await refused(create(root, 'T2', { workKey: 't1' }), /already active in T1/, 3);
    await act(root, 'T1', 'cancel', 'trae');
    expect((await create(root, 'T2', { workKey: 'T1' })).task.state.status).toBe('open');
  });

  test('of several creates with one work key, one wins', async () => {
    const root = join(scratch(), 'new');
    const ends = await Promise.allSettled(['A', 'B', 'C'].map((id) => create(root, id, { workKey: 'k' })));
    expect(ends.map((end) => end.reason?.exitCode ?? 0).sort()).toEqual([0, 3, 3]);
  });

  test('only user supersedes unfinished work, and may take over its key', async () => {
    const root = scratch();
    await create(root, 'T1');
    await refused(create(root, 'T2', { supersedes: 'T1', workKey: 'T1' }), /already active/, 3);
    await create(root, 'T3', { supersedes: 'T1' });
    await refused(act(root, 'T3', 'claim', 'trae'), /replaces T1, which user has yet to supersede/, 4);
    await create(root, 'T2', { supersedes: 'T1', workKey: 'T1', createdBy: 'user' });
    expect(requireTask(root, 'T1').state).toMatchObject({ status: 'superseded', replacement: 'T2' });
    expect((await act(root, 'T3', 'claim', 'trae')).status).toBe('claimed');
  });

  test.for([
    [{ id: '../out' }, /an id is/],
    [{ title: 'two\nlines' }, /one line/],
    [{ acceptance: ['  '] }, /acceptance.0: is empty/],
    [{ body: 'x'.repeat(200_001) }, /body: Too big/],
    [{ createdBy: 'nobody' }, /not a registered agent/],
    [{ delivery: undefined }, /delegating/],
    [{ dependsOn: ['T1'] }, /not on the board/],
    [{ followUpOf: 'T0' }, /no task T0/],
    [{ body: 'locked_executor: true' }, /names no preferred_executor/],
    [{ body: 'locked_executor: nobody' }, /nobody, which is not a registered agent/],
    [{ body: 'min_reviewer_level: high' }, /L1 to L4/],
  ])('bad input %# makes no task', async ([fields, message]) => {
    const root = scratch();
    await refused(create(root, 'T1', fields), message);
    expect(existsSync(join(root, 'tasks/T1'))).toBe(false);
  });

  test('a folder of other files does not become a board', async () => {
    const root = scratch();
    writeFileSync(join(root, 'README.md'), '');
    await refused(create(root, 'T1'), /not a board/);
  });
});

test('a claim needs caps, the level, a real model and finished dependencies', async () => {
  const root = scratch();
  await submitted(root, 'T0');
  await create(root, 'T1', { dependsOn: ['T0'], complexity: 'L3' });
  await create(root, 'T2', { requiredCaps: ['codex'], dependsOn: ['T1'] });
  await refused(act(root, 'T2', 'claim', 'trae'), /lacks the capability codex/);
  await refused(act(root, 'T1', 'claim', 'trae'), /up to L2/);
  for (const model of ['auto', 'Unknown', ' ', undefined])
    await refused(act(root, 'T1', 'claim', 'codex', { model }), /real model/);
  await refused(act(root, 'T1', 'claim', 'codex', { model: 'glm-5' }), /model families/);
  await refused(act(root, 'T1', 'claim', 'codex'), /T0, which is awaiting review/, 4);

  await review(root, 'T0', 'trae', 'pass');
  await act(root, 'T0', 'archive', 'user');
  expect((await act(root, 'T1', 'claim', 'Codex', { model: 'gpt-5' })).executor.name).toBe('codex');
  await act(root, 'T2', 'waive', 'user');
  expect((await act(root, 'T2', 'claim', 'codex')).status).toBe('claimed');
});

test('a request id is granted once, and never for other parameters', async () => {
  const root = scratch();
  await create(root, 'T1');
  const claim = (params) => act(root, 'T1', 'claim', 'trae', params, { requestId: 'r' });
  await claim({});
  const ledger = readFileSync(fileOf(root, 'T1', 'events.jsonl'), 'utf8');
  await claim({});
  await refused(claim({ leaseHours: 5 }), /other parameters/);
  expect(readFileSync(fileOf(root, 'T1', 'events.jsonl'), 'utf8')).toBe(ledger);
});

test("status.json need not repeat the contract's fingerprint, and may not change it", async () => {
  const root = scratch();
  await create(root, 'T1');
  const status = JSON.parse(readFileSync(fileOf(root, 'T1', 'status.json'), 'utf8'));
  const faultsWith = (contract_fingerprint) => {
    writeFileSync(fileOf(root, 'T1', 'status.json'), JSON.stringify({ ...status, contract_fingerprint }));
    return readTasks(root)[0].faults;
  };
  expect(status.contract_fingerprint).toBe(fingerprint(requireTask(root, 'T1').contract));
  expect([faultsWith(undefined), faultsWith('abc')]).toEqual([[], ['status.json was edited']]);
});

test('a renewal shortens a lease only if it says so', async () => {
  const root = scratch();
  await create(root, 'T1');
  const { lease } = await act(root, 'T1', 'claim', 'trae', { leaseHours: 48 });
  expect((await act(root, 'T1', 'renew', 'trae')).lease).toEqual(lease);
  const shortened = await act(root, 'T1', 'renew', 'trae', { leaseHours: 1 });
  expect(Date.parse(shortened.lease.expiresAt)).toBeLessThan(Date.parse(lease.expiresAt));
});

test('one agent’s BLOCKED.md does not serve the next, and its repeated claim says that it is over', async () => {
  const root = scratch();
  await create(root, 'T1');
  const claim = () => board(root, 'claim --task T1 --agent workbuddy --model glm-5 --request-id c1'.split(' '));
  expect((await claim()).stdout).not.toContain('has ended');
  writeFileSync(fileOf(root, 'T1', 'BLOCKED.md'), 'I need a key.');
  await act(root, 'T1', 'block', 'workbuddy');
  await act(root, 'T1', 'requeue', 'user');
  await act(root, 'T1', 'claim', 'trae');

  await refused(act(root, 'T1', 'block', 'trae'), /BLOCKED\.md is from workbuddy/);
  expect(await claim()).toMatchObject({ code: 0, stdout: expect.stringContaining('That claim has ended') });
});

test('submit and block name the document that is missing', async () => {
  const root = scratch();
  await create(root, 'T1');
  await act(root, 'T1', 'claim', 'trae');
  const attempt = (params) =>
    act(root, 'T1', 'submit', 'trae', { outputRefs: ['card.md'], evidenceRefs: ['ls'], ...params });
  await refused(act(root, 'T1', 'block', 'trae'), /BLOCKED.md or give --reason/);
  await refused(act(root, 'T1', 'block', 'trae', { reason: ' ' }), /BLOCKED.md or give --reason/);
  await refused(attempt({}), /signed \[trae\/glm-5.2\]/);
  writeFileSync(fileOf(root, 'T1', 'PROGRESS.md'), '\ufeff- 【Trae / GLM-5.2】完成\r\n');
  await refused(attempt({ model: 'glm-4' }), /claimed with the model glm-5.2.*requeue it/);
  await refused(attempt({ outputRefs: ['output/none'] }), /does not exist/);
  await refused(attempt({ evidenceRefs: [' '] }), /--evidence-ref/);
  expect((await attempt({})).status).toBe('awaiting_review');
});

describe('REVIEW.md', () => {
  const CLEAN = 'Reviewer: trae/glm-5.2\nResult: PASS\nContract: PRINT\n';
  const verdictOn = async (text) => {
    const root = scratch();
    await submitted(root, 'T1');
    writeFileSync(
      fileOf(root, 'T1', 'REVIEW.md'),
      text.replace('PRINT', fingerprint(requireTask(root, 'T1').contract)),
    );
    return (await act(root, 'T1', 'review', 'trae', { result: 'pass' })).status;
  };

  test.for([
    `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`,
    '验收端：trae／glm-5.2\n验收结果：　ＰＡＳＳ\n合同指纹: PRINT',
    '**Reviewer:** Trae / GLM-5.2  \n**result**: pass\nCONTRACT : `PRINT`\n',
    `${CLEAN}\n\`\`\`\nResult: 3 failed\n\`\`\`\n> Result: FAIL\n`,
  ])('is read as people save it: %j', async (text) => {
    expect(await verdictOn(text)).toBe('done');
  });

  test.for([
    [CLEAN.replace('Result', '  Result'), /Result: PASS.* at the margin/],
    [CLEAN.replace('PASS', 'FAIL'), /says "Result: FAIL"/],
    [CLEAN.replace('PASS', '<PASS or FAIL>'), /PASS or FAIL/],
    [`${CLEAN}验收结果: FAIL\n`, /says "验收结果: FAIL"/],
    [CLEAN.replace('trae', 'codex'), /says "Reviewer: codex/],
    [CLEAN.replace('PRINT', 'abc'), /says "Contract: abc"/],
    [CLEAN + 'x'.repeat(5 * 2 ** 20), /4 MB at most/],
  ])('is refused with the cause: case %#', ([text, message]) => refused(verdictOn(text), message));

  test('from an earlier submission does not serve again', async () => {
    const root = scratch();
    await submitted(root, 'T1');
    await review(root, 'T1', 'trae', 'fail');
    await submit(root, 'T1', 'workbuddy');
    await refused(act(root, 'T1', 'review', 'trae', { result: 'fail' }), /earlier submission/);
    expect((await review(root, 'T1', 'trae', 'pass')).status).toBe('done');
  });
});

describe('agents.json', () => {
  const PROFILE =
    '{"caps":"Mine， docs","model_families":["GLM"],"max_execute_level":"l2 ","max_review_level":"L1","note":"mine"}';
  const saved = (text) => {
    const root = scratch();
    writeFileSync(join(root, 'agents.json'), text);
    return root;
  };

  test('is read as people save it, and a rewrite keeps their own fields', async () => {
    const text = `\ufeff{\r\n// 我的\r\n"agents":{"Mine":${PROFILE},},}\r\n`;
    const root = saved(Buffer.from(text, 'utf16le'));
    await saveAgent(root, 'other', () => standardProfile('other', 'L1', []));
    expect(readAgents(root)).toMatchObject([
      { name: 'user' },
      { name: 'Mine', caps: ['mine', 'docs'], model_families: ['glm'], max_execute_level: 'L2' },
      { name: 'other' },
    ]);
    expect(readFileSync(join(root, 'agents.json'), 'utf8')).toMatch(/\/\/ 我的.*"note":"mine"/s);
    expect(agentWarnings(root)[0]).toMatch(/agents.json, line 3: "note" is not a known key/);
  });

  test.for([
    [`{"agents":\n{"a"：${PROFILE}}}`, /line 2: this is not JSON/],
    [`{"agents":{"a":${PROFILE.replace('L1', 'L9')}}}`, /agents.a.max_review_level/],
    [`{"agents":{"a":${PROFILE},"A":${PROFILE}}}`, /two spellings/],
  ])('is explained and left alone when bad: case %#', async ([text, message]) => {
    const root = saved(text);
    await refused(
      saveAgent(root, 'other', () => JSON.parse(PROFILE)),
      message,
    );
    expect(readFileSync(join(root, 'agents.json'), 'utf8')).toBe(text);
  });
});

describe("a board's files in other encodings", () => {
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
  const GBK = Buffer.from('d6b4d0d0b6cba3ba', 'hex');

  test('UTF-16 is read in either byte order', async () => {
    const root = scratch();
    const { task } = await create(root, 'T1');
    await act(root, 'T1', 'claim', 'workbuddy');
    writeFileSync(fileOf(root, 'T1', 'BLOCKED.md'), utf16('缺少密钥\r\n'));
    expect((await act(root, 'T1', 'block', 'workbuddy')).reason).toBe('缺少密钥');
    await act(root, 'T1', 'requeue', 'user');
    await act(root, 'T1', 'claim', 'workbuddy');
    writeFileSync(fileOf(root, 'T1', 'PROGRESS.md'), utf16('执行端：workbuddy/glm-5\r\n').swap16());
    await act(root, 'T1', 'submit', 'workbuddy', { outputRefs: ['card.md'], evidenceRefs: ['ls'] });
    const verdict = `验收端：trae/glm-5.2\r\n验收结果：PASS\r\ncontract_fingerprint: ${fingerprint(task.contract)}`;
    writeFileSync(fileOf(root, 'T1', 'REVIEW.md'), utf16(verdict));
    expect((await act(root, 'T1', 'review', 'trae', { result: 'pass' })).status).toBe('done');
  });

  test('GBK is refused by name, and stops no other task', async () => {
    const root = scratch();
    await submitted(root, 'T1');
    await create(root, 'T2');
    await act(root, 'T2', 'claim', 'trae');
    for (const name of ['PROGRESS.md', 'BLOCKED.md']) writeFileSync(fileOf(root, 'T2', name), GBK);
    writeFileSync(fileOf(root, 'T1', 'REVIEW.md'), GBK);
    await refused(submit(root, 'T2', 'trae'), /PROGRESS.md is not UTF-8/);
    await refused(act(root, 'T2', 'block', 'trae'), /BLOCKED.md is not UTF-8/);
    await refused(act(root, 'T1', 'review', 'trae', { result: 'pass' }), /REVIEW.md is not UTF-8/);
    writeFileSync(fileOf(root, 'T2', 'card.md'), GBK);
    expect(readTasks(root).map(({ faults }) => faults)).toEqual([[], ['card.md was edited']]);
    writeFileSync(join(root, 'agents.json'), GBK);
    expect(() => readAgents(root)).toThrow(/agents.json is not UTF-8/);
  });
});

test('from L3 up a reviewer comes from another model family', () => {
  const models = ['Sonnet', 'us.anthropic.claude-opus-4', 'codex', 'o3', 'openai/gpt-5', 'qwen3-coder', 'MiniMax-M2'];
  expect(models.map(familyOf)).toEqual(['claude', 'claude', 'gpt', 'gpt', 'gpt', 'qwen', 'minimax']);
  const [author, reviewer] = [
    { name: 'a', model: 'opus', level: 'L4' },
    { name: 'b', model: 'claude', level: 'L3' },
  ];
  expect(['L2', 'L3', 'L4'].map((level) => ineligibility(author, reviewer, level))).toEqual([
    undefined,
    expect.stringContaining('both are claude'),
    expect.stringContaining('up to L3'),
  ]);
});
