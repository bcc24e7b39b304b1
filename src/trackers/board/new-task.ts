import { ANY_AGENT } from '../../board/agents.ts';
import { createTask } from '../../board/create.ts';
import { isUnfinished } from '../../board/state.ts';
import { readTask } from '../../board/tasks.ts';
import { activeUnder } from '../../board/work-keys.ts';
import { fingerprint } from '../../ledger/chain.ts';
import { Refusal } from '../../text/errors.ts';
import { USER } from '../../workflow/reviewers.ts';
import { delivers } from '../../workflow/task-kinds.ts';
import type { NewTask } from '../tracker.ts';

const CODE_REQUIREMENTS = {
  outputs: ['A branch with the change'],
  evidence: ['The commits, and the tests where there are any'],
};
const REPORT_REQUIREMENTS = { outputs: ['A report'], evidence: ['What was run or read, as the report gives it'] };

export interface Added {
  id: string;
  /** Another request had queued the same words, and that task is not finished, so nothing was added. */
  duplicate: boolean;
}

/** The same words, or the same key, queue one task at a time, and can be queued again once it is finished. */
export async function addTask(
  root: string,
  { op, title, body, kind, priority, model, effort, key }: NewTask,
): Promise<Added> {
  if (delivers(kind, 'sync')) throw new Refusal(`A ${kind} task syncs a pull request, and a board has none.`);
  const [rival] = key ? activeUnder(root, key) : [];
  if (rival) return { id: rival, duplicate: true };
  const digest = fingerprint([kind, title, body, ...[model, effort, key].filter(Boolean)]);
  const requestId = `create:${op}`;
  for (let copy = 1; ; copy++) {
    const id = `T${digest.slice(0, 6)}${copy > 1 ? `-${copy}` : ''}`;
    const workKey = key ?? `add-${digest.slice(0, 16)}`;
    const reading = readTask(root, id);
    const there = reading?.task;
    if (there?.contract.workKey === workKey) {
      const duplicate = there.trail[0]?.requestId !== requestId;
      if (!duplicate || isUnfinished(there.state)) return { id, duplicate };
    }
    if (reading) continue;
    const requirements = {
      acceptance: [`What the task asks for is done: ${title}`],
      ...(delivers(kind, 'commits') ? CODE_REQUIREMENTS : REPORT_REQUIREMENTS),
    };
    const routing = { requiredCaps: [ANY_AGENT], createdBy: USER, complexity: 'L2', delivery: 'return_result' };
    const draft = {
      id,
      title,
      workKey,
      kind,
      priority,
      model,
      effort,
      body: body.trim() || title,
      ...requirements,
      ...routing,
    };
    const { task } = await createTask(root, draft, requestId);
    return { id, duplicate: task.trail[0]?.requestId !== requestId };
  }
}
