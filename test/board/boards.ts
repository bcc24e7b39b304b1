// Boards for tests and trials, driven in this process or through the built CLI. Needs no test runner.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTask } from '../../src/board/create.ts';
import { renderReview } from '../../src/board/documents.ts';
import { requireTask } from '../../src/board/tasks.ts';
import { transition } from '../../src/board/transition.ts';

export const CLI = join(import.meta.dirname, '../../dist/ccloop.js');
export const MODELS = { claude: 'opus', codex: 'gpt-5', workbuddy: 'glm-5', trae: 'glm-5.2', user: 'human' };

export function create(root, id, fields = {}) {
  const terms = { acceptance: ['It works'], outputs: ['output/'], evidence: ['ls'], body: 'Do it.' };
  const routing = { requiredCaps: ['scheduled-task'], createdBy: 'trae', complexity: 'L1', delivery: 'return_result' };
  return createTask(root, { id, title: `Task ${id}`, workKey: id, ...terms, ...routing, ...fields });
}

export async function act(root, id, action, actor, params = {}, { requestId = randomUUID(), now = Date.now() } = {}) {
  const request = { action, actor, requestId, params: { model: MODELS[actor], ...params } };
  return (await transition(root, id, request, () => now)).task.state;
}

export function submit(root, id, actor, options?) {
  appendFileSync(fileOf(root, id, 'PROGRESS.md'), `[${actor}/${MODELS[actor]}] done\n`);
  return act(root, id, 'submit', actor, { outputRefs: ['PROGRESS.md'], evidenceRefs: ['ls'] }, options);
}

export function review(root, id, actor, result, options?) {
  const text = renderReview({ task: requireTask(root, id), reviewer: { name: actor, model: MODELS[actor] }, result });
  writeFileSync(fileOf(root, id, 'REVIEW.md'), text);
  return act(root, id, 'review', actor, { result }, options);
}

export async function submitted(root, id, actor = 'workbuddy', fields = {}) {
  await create(root, id, fields);
  await act(root, id, 'claim', actor);
  await submit(root, id, actor);
}

export function fileOf(root, id, name) {
  return join(root, 'tasks', id, name);
}

/** `ccloop board …` as its own process, in an environment of nothing but `env`. */
export function board(root, args, { env = {}, nodeArgs = [] } = {}) {
  return ccloop(['board', ...args, '--board-root', root], { env: { HOME: root, ...env }, nodeArgs });
}

export function ccloop(args, { env, nodeArgs = [] }) {
  return new Promise((resolve) => {
    execFile(process.execPath, [...nodeArgs, CLI, ...args], { env }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.signal ?? error.code) : 0, stdout, stderr }),
    );
  });
}
