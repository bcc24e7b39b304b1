import type { Environment } from '../processes/spawn.ts';
import { sameName } from '../workflow/reviewers.ts';
import { LEVELS } from '../workflow/task.ts';
import { type Agent, modelsOf, readAgents } from './agents.ts';
import { wakePrompt } from './instructions.ts';
import { type NextStep, nextStepsFor } from './next.ts';
import { readTasks } from './tasks.ts';
import { type Channel, channelOf } from './wake-channels.ts';
import {
  obstaclesTo,
  readWakes,
  recordCall,
  recordExit,
  updateWakes,
  type Wake,
  type Wakes,
  wakeOf,
  wokenFor,
} from './wake-record.ts';

export interface WakeOptions {
  env: Environment;
  dryRun?: boolean;
  clock?: () => number;
  only?(agent: Agent, job: NextStep): boolean;
}

interface Candidate {
  agent: Agent;
  channel: Channel;
  jobs: NextStep[];
}

type Call = Candidate & { job: NextStep; skipped?: string };

/** Starts each agent that is due for something, and waits for them all. */
export async function wakeAgents(root: string, options: WakeOptions): Promise<Wake[]> {
  const { env, dryRun, clock = Date.now, only = () => true } = options;
  const readings = readTasks(root);
  const candidates = readAgents(root).flatMap((agent) => {
    const channel = channelOf(root, agent, env);
    if (!channel) return [];
    const jobs = nextStepsFor(readings, agent, modelsOf(agent), clock());
    return { agent, channel, jobs: jobs.filter((job) => only(agent, job)) };
  });
  const choose = (wakes: Wakes) => chooseCalls(candidates, wakes, env, clock());
  const calls = dryRun ? choose(readWakes(root)) : await updateWakes(root, choose);
  return Promise.all(
    calls.map(async ({ agent: { name }, channel, job, skipped }) => {
      if (skipped || dryRun) return wakeOf(name, job, skipped ? 'skipped' : 'due', skipped);
      const finished = await channel.call(wakePrompt(root, job, name));
      return updateWakes(root, (wakes) => recordExit(wakes, name, job, finished, clock()));
    }),
  );
}

/**
 * One job for each agent, and one agent for each job. An agent that its first job prefers chooses first, and then the
 * lower levels, which keeps the higher ones free.
 */
function chooseCalls(candidates: Candidate[], wakes: Wakes, env: Environment, now: number): Call[] {
  const rank = ({ agent, jobs: [first] }: Candidate) =>
    first && prefers(first, agent) ? -1 : LEVELS.indexOf(agent.max_execute_level);
  return candidates
    .toSorted((a, b) => rank(a) - rank(b))
    .flatMap((candidate): Call[] => {
      const { name } = candidate.agent;
      const job = candidate.jobs.find((each) => wokenFor(wakes, each, now).every(({ agent }) => agent === name));
      if (!job || isUnderWay(job)) return [];
      const [obstacle] = obstaclesTo(wakes, name, job, env, now);
      if (!obstacle) recordCall(wakes, name, job, now);
      return [{ ...candidate, job, skipped: obstacle?.detail }];
    });
}

function prefers({ step, task: { roles } }: NextStep, { name }: Agent): boolean {
  return sameName((step === 'review' ? roles.preferredReviewer : roles.preferredExecutor) ?? '', name);
}

/** An agent with a live lease that it took or renewed itself is at work, and is left alone. */
function isUnderWay({ step, task }: NextStep): boolean {
  return step === 'resume' && (!task.state.idle || task.trail.at(-1)?.action === 'renew');
}
