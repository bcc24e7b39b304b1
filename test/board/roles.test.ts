import { expect, test } from 'vitest';
import { findAgent, readAgents } from '../../src/board/agents.ts';
import { auditBoard } from '../../src/board/audit.ts';
import { isSigned } from '../../src/board/documents.ts';
import { executorProblem, reviewerProblem } from '../../src/board/eligibility.ts';
import { rolesOf } from '../../src/board/roles.ts';
import { requireTask } from '../../src/board/tasks.ts';
import { scratch } from '../support/scratch.ts';
import { act, create, MODELS, review, submit, submitted } from './boards.ts';

test.for([
  ['- preferred_executor: WorkBuddy   # 首选\n- locked_executor: true  # 锁定', 'workbuddy'],
  ['**Locked_Executor**：ＴＲＵＥ，preferred_executor = "trae"。', 'trae'],
  ['locked_executor: true,preferred_executor: `codex`.', 'codex'],
  ['locked_executor: codex\r\n', 'codex'],
  ['preferred_executor: trae\nlocked_executor: false', undefined],
  ['Explain `locked_executor: true`.', undefined],
])('%j locks a task to %s', ([body, executor]) => {
  expect(rolesOf(body)).toMatchObject({ executor, fault: undefined });
});

test('a locked task is for its executor alone, and a tracking task for nobody', async () => {
  const root = scratch();
  await create(root, 'T1', { body: 'preferred_executor: codex\nlocked_executor: true' });
  await create(root, 'T2', { type: 'tracking' });
  await expect(act(root, 'T1', 'claim', 'trae')).rejects.toThrow('locked_executor keeps it for codex');
  await expect(act(root, 'T2', 'claim', 'trae')).rejects.toThrow('tracking task');
  expect((await act(root, 'T1', 'claim', 'codex')).status).toBe('claimed');
  expect(auditBoard(root, Date.now()).alerts).toEqual([]);
});

test.for([
  ['Do it.', ['trae', 'codex', 'claude', 'user']],
  ['preferred_reviewer: Codex\nlocked_reviewer: true', ['codex', 'user']],
  ['min_reviewer_level: L3', ['codex', 'claude', 'user']],
  ['require_hetero_model: true', ['codex', 'claude', 'user']],
  ['forbidden_reviewers: [trae, claude]', ['codex', 'user']],
])("with %j, workbuddy's work is reviewed by %j", async ([body, names]) => {
  const root = scratch();
  await submitted(root, 'T1', 'workbuddy', { body });
  const mayReview = (name) =>
    !reviewerProblem(requireTask(root, 'T1'), findAgent(readAgents(root), name), MODELS[name]);
  expect(['trae', 'codex', 'claude', 'user'].filter(mayReview)).toEqual(names);
});

test("an authorization lifts one reviewer's level, for one review", async () => {
  const root = scratch();
  await submitted(root, 'T1', 'codex', { complexity: 'L4' });
  const asked = { reviewer: 'Trae', reviewerModel: 'glm-5.2', reason: 'nobody else', approvalEvidence: 'said so' };
  const authorize = (params = {}, actor = 'user') =>
    act(root, 'T1', 'authorize-reviewer', actor, { ...asked, ...params });
  await expect(authorize({}, 'trae')).rejects.toThrow('only user');
  await expect(authorize({ reviewer: 'codex', reviewerModel: 'gpt-5' })).rejects.toThrow('nobody reviews their own');
  await expect(authorize({ requestedMaxLevel: 'L3' })).rejects.toThrow('needs L4');
  await expect(authorize({ reviewerFamily: 'gpt' })).rejects.toThrow('not of the family');
  await authorize();
  await expect(act(root, 'T1', 'review', 'trae', { model: 'glm-4', result: 'pass' })).rejects.toThrow('up to L2');
  await review(root, 'T1', 'trae', 'fail');
  await submit(root, 'T1', 'codex');
  await expect(review(root, 'T1', 'trae', 'pass')).rejects.toThrow('up to L2');
});

test('a model may have a level of its own', async () => {
  const root = scratch();
  const { task } = await create(root, 'T1', { complexity: 'L3' });
  await expect(act(root, 'T1', 'claim', 'qwenwork', { model: 'qwork-advanced' })).rejects.toThrow('up to L2');
  expect(executorProblem(task, findAgent(readAgents(root), 'qwenwork'), 'qwen3.8 max')).toBeUndefined();
});

test.for([
  ['执行端：trae/glm-5', true],
  ['- **执行端**: Trae / GLM-5，已完成', true],
  ['执行端：trae/glm-5.2', false],
  ['验收端：trae/glm-5', false],
])('%j signs for trae/glm-5: %s', ([text, signs]) => {
  expect(isSigned(text, { name: 'trae', model: 'glm-5' })).toBe(signs);
});
