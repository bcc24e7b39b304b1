// Waking a named agent for a named task. The exit codes are ai-task-board's, which its users' scripts test for.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '../processes/spawn.ts';
import { Refusal } from '../text/errors.ts';
import { SECOND } from '../text/time.ts';
import { type Agent, knownAgent, modelProblem, modelsOf, readAgents } from './agents.ts';
import { executorProblem, reviewerProblem } from './eligibility.ts';
import { hashTree } from './hash-tree.ts';
import { type Errand, wakePrompt } from './instructions.ts';
import { type BoardTask, readTask, requireTask, unmetDependencies } from './tasks.ts';
import { channelOf, howToSetChannel } from './wake-channels.ts';
import {
  type Obstacle,
  obstaclesTo,
  readWakes,
  recordCall,
  recordExit,
  updateWakes,
  type Wake,
  type Wakes,
  wakeOf,
} from './wake-record.ts';

const EXIT_CODES = { paused: 200, repeat: 201, resting: 202, notDue: 203, noChannel: 210 };
const URGENT_CONFIRM_SECONDS = 90;

const ERRANDS = {
  execute: { step: 'claim', reason: 'Claim it, and do it.' },
  review: { step: 'review', reason: 'Check it, and write REVIEW.md.' },
  resume: { step: 'resume', reason: 'You hold it: go on with it.' },
  notify: { step: 'notify', reason: 'This is only a notice.' },
} as const;

export interface WakeRequest {
  agent: string;
  task: string;
  mode: keyof typeof ERRANDS;
  model?: string;
  /** Follows ccloop's own prompt. */
  prompt?: string;
  /** Repeats a recent wake, and waits for a sign of work. */
  urgent?: boolean;
  /** Wakes it though the task is not its to do, or its channel rests. */
  force?: boolean;
  confirmSeconds?: number;
  dryRun?: boolean;
}

/** `liveness_observed` is whether the task's files changed; absent if nobody waited for that. */
export async function wakeOne(
  root: string,
  request: WakeRequest,
  env: Environment,
): Promise<Wake & { liveness_observed?: boolean }> {
  const { mode, model, urgent, force } = request;
  const agent = knownAgent(readAgents(root), request.agent);
  const errand: Errand = { ...ERRANDS[mode], task: requireTask(root, request.task) };
  const refusal = (why: string, kind: keyof typeof EXIT_CODES) =>
    new Refusal(`${agent.name} was not woken for ${errand.task.id}: ${why}.`, EXIT_CODES[kind]);

  const problem = !force && ((model && modelProblem(agent, model)) || whyNotDue(root, errand.task, agent, request));
  if (problem) throw refusal(problem, 'notDue');
  const check = (wakes: Wakes) => {
    const counts = ({ kind }: Obstacle) => kind === 'paused' || !(force || (urgent && kind === 'repeat'));
    const obstacle = obstaclesTo(wakes, agent.name, errand, env, Date.now()).find(counts);
    if (obstacle) throw refusal(obstacle.detail, obstacle.kind);
  };
  const channel = channelOf(root, agent, env, { named: true });
  const unreachable = `it has no channel: set ${howToSetChannel(agent)}`;
  if (request.dryRun) {
    check(readWakes(root));
    return wakeOf(agent.name, errand, 'due', channel ? undefined : unreachable);
  }
  if (!channel) throw refusal(unreachable, 'noChannel');

  await updateWakes(root, (wakes) => {
    check(wakes);
    recordCall(wakes, agent.name, errand, Date.now());
  });
  const before = hashTree(errand.task.dir);
  const prompt = [wakePrompt(root, errand, agent.name, model), request.prompt ?? []].flat().join('\n');
  const finished = await channel.call(prompt, model);
  const wake = await updateWakes(root, (wakes) => recordExit(wakes, agent.name, errand, finished, Date.now()));
  const seconds = request.confirmSeconds ?? (urgent ? URGENT_CONFIRM_SECONDS : 0);
  if (!finished.ok || seconds === 0 || mode === 'notify') return wake;
  return { ...wake, liveness_observed: await changesWithin(errand.task.dir, before, seconds) };
}

function whyNotDue(root: string, task: BoardTask, agent: Agent, { mode, model }: WakeRequest): string | undefined {
  const { status, executor, authorized } = task.state;
  const withEveryModel = (problem: typeof reviewerProblem, also: string[] = []) => {
    const problems = (model ? [model] : [...modelsOf(agent), ...also]).map((each) => problem(task, agent, each));
    return problems.every(Boolean) ? problems[0] : undefined;
  };
  switch (mode) {
    case 'execute':
      if (status !== 'open') return `it is ${status}, not open`;
      return withEveryModel(executorProblem) ?? unmetDependencies(task, (id) => readTask(root, id))[0];
    case 'review':
      if (status !== 'awaiting_review') return `it is ${status}, not awaiting_review`;
      return withEveryModel(reviewerProblem, authorized && [authorized.model]);
    case 'resume':
      return status === 'claimed' && executor?.name === agent.name ? undefined : `${agent.name} does not hold it`;
    case 'notify':
      return undefined;
  }
}

async function changesWithin(dir: string, before: string, seconds: number): Promise<boolean> {
  const deadline = Date.now() + seconds * SECOND;
  while (hashTree(dir) === before) {
    if (Date.now() >= deadline) return false;
    await sleep(Math.min(SECOND, deadline - Date.now()));
  }
  return true;
}
