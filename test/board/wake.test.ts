import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readAgents, saveAgent } from '../../src/board/agents.ts';
import { nextStepsFor } from '../../src/board/next.ts';
import { readTasks } from '../../src/board/tasks.ts';
import { wakeAgents } from '../../src/board/wake.ts';
import { wakeOne } from '../../src/board/wake-one.ts';
import { HOUR, MINUTE } from '../../src/text/time.ts';
import { builtEnv, scratch } from '../support/scratch.ts';
import { act, board, create, review, submit, submitted } from './boards.ts';

async function wakeable(commands) {
  const root = scratch();
  await create(root, 'T1');
  for (const [name, wake_command] of Object.entries(commands))
    await saveAgent(root, name, (agent) => ({ ...agent, wake_command }));
  const [env, start] = [builtEnv(scratch()), Date.now()];
  const wake = async (minutes, dryRun = false) => {
    const wakes = await wakeAgents(root, { env, dryRun, clock: () => start + minutes * MINUTE });
    return wakes.map(({ agent, step, outcome }) => `${agent} ${step} ${outcome}`).join();
  };
  return { root, wake };
}

test('one agent is woken for a job, with its prompt on stdin, and not again within 25 minutes', async () => {
  const { root, wake } = await wakeable({ trae: 'cat > prompt', codex: 'true' });
  expect(await wake(0, true)).toBe('trae claim due');
  expect(existsSync(join(root, 'prompt'))).toBe(false);
  expect([await wake(0), await wake(24), await wake(25)]).toEqual([
    'trae claim woken',
    'trae claim skipped',
    'trae claim woken',
  ]);
  expect(readFileSync(join(root, 'prompt'), 'utf8')).toMatch(/You are trae.*T1/);

  await act(root, 'T1', 'claim', 'trae');
  expect(await wake(60)).toBe('');
  await submit(root, 'T1', 'trae');
  expect(await wake(60)).toBe('codex review woken');
  await review(root, 'T1', 'codex', 'fail');
  expect(await wake(60)).toBe('trae resume woken');
  await act(root, 'T1', 'renew', 'trae');
  expect(await wake(90)).toBe('');
});

test('a field of agents.json may be spelt like its flag', async () => {
  const { root, wake } = await wakeable({ trae: 'true' });
  const path = join(root, 'agents.json');
  writeFileSync(path, readFileSync(path, 'utf8').replace('wake_command', 'Wake-Command'));
  expect(await wake(0)).toBe('trae claim woken');
});

test('a key that is not known is warned of, with the right ones', async () => {
  const { root } = await wakeable({ trae: 'true' });
  const path = join(root, 'agents.json');
  writeFileSync(path, readFileSync(path, 'utf8').replace('wake_command', 'wakeCommand'));
  expect((await board(root, ['wake'])).stderr).toMatch(/line \d+: "wakeCommand" is not a known key.*wake_command/s);
});

test('the agent that a task prefers is woken before a lower one', async () => {
  const { root, wake } = await wakeable({ trae: 'true', codex: 'true' });
  await act(root, 'T1', 'cancel', 'user');
  await create(root, 'T2', { body: 'preferred_executor: Codex' });
  expect(await wake(0)).toBe('codex claim woken');
});

test.for([
  ['WORKBUDDY_CLI', 'workbuddy', /^-p --tools \S+ --permission-mode bypassPermissions You are workbuddy/],
  ['CODEX_CLI', 'codex', /^exec --skip-git-repo-check You are codex/],
  ['ANTIGRAVITY_CLI', 'antigravity', /^agentapi new-conversation You are antigravity/],
  ['TRAE_CLI', 'trae', /^chat You are trae/],
  ['QWENWORK_CLI', 'qwenwork', /^-p --tools \S+ --permission-mode dont_ask You are qwenwork/],
])('%s names the program that wakes %s, in KB_ROOT', async ([variable, agent, args]) => {
  const { root } = await wakeable({});
  const kb = scratch();
  writeFileSync(join(kb, 'an app'), '#!/bin/sh\nprintf %s "$*" > args', { mode: 0o755 });
  const env = builtEnv(kb, { KB_ROOT: kb, [variable]: join(kb, 'an app') });
  expect(await wakeAgents(root, { env })).toMatchObject([{ agent, outcome: 'woken' }]);
  expect(readFileSync(join(kb, 'args'), 'utf8')).toMatch(args);
});

test('a named agent is woken only for what is its to do, and the exit code says why not', async () => {
  const { root } = await wakeable({ trae: 'true', codex: 'exit 1' });
  const kb = scratch();
  const wake = (agent, request = {}) =>
    wakeOne(root, { agent, task: 'T1', mode: 'execute', ...request }, builtEnv(kb, { KB_ROOT: kb })).then(
      ({ outcome, liveness_observed }) => liveness_observed ?? outcome,
      ({ exitCode }) => exitCode,
    );
  expect([await wake('trae', { mode: 'review' }), await wake('trae', { mode: 'resume' })]).toEqual([203, 203]);
  expect([await wake('claude'), await wake('trae'), await wake('trae')]).toEqual([210, 'woken', 201]);
  expect(await wake('trae', { urgent: true, confirmSeconds: 0.01 })).toBe(false);
  for (const expected of ['failed', 'failed', 'failed', 202]) expect(await wake('codex')).toBe(expected);
  expect(await wake('codex', { force: true })).toBe('failed');
  mkdirSync(join(kb, '.kb'));
  writeFileSync(join(kb, '.kb/board-wake.paused'), '');
  expect(await wake('trae', { force: true })).toBe(200);
});

test('a channel rests for 30 minutes after three failures, and another agent gets the job', async () => {
  const { wake } = await wakeable({ trae: 'exit 1', codex: 'true' });
  for (const minute of [0, 1, 2]) expect(await wake(minute)).toBe('trae claim failed');
  expect(await wake(3)).toBe('trae claim skipped,codex claim woken');
  expect([await wake(31, true), await wake(32, true)]).toEqual([
    'trae claim skipped,codex claim due',
    'trae claim due',
  ]);
});

test('an agent recovers, resumes, reviews and claims, in that order', async () => {
  const root = scratch();
  await create(root, 'normal');
  await create(root, 'urgent', { priority: 'urgent' });
  await create(root, 'waiting', { dependsOn: ['normal'] });
  await submitted(root, 'theirs');
  await submitted(root, 'mine', 'trae');
  for (const [id, leaseHours] of [
    ['held', 9],
    ['lapsed', 1],
    ['stayed', 9],
  ]) {
    await create(root, id);
    await act(root, id, 'claim', 'trae', { leaseHours });
  }
  await act(root, 'stayed', 'pause', 'user');
  const trae = readAgents(root).find(({ name }) => name === 'trae');
  expect(
    nextStepsFor(readTasks(root), trae, ['glm-5.2'], Date.now() + 2 * HOUR).map(
      ({ step, task }) => `${step} ${task.id}`,
    ),
  ).toEqual(['recover lapsed', 'resume held', 'review theirs', 'claim urgent', 'claim normal']);
});
