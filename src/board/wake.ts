import * as z from 'zod';
import { type Environment, runShell } from '../processes/spawn.ts';
import { readStored, writeStored } from '../storage/stored.ts';
import { clockTime, HOUR, MINUTE } from '../text/time.ts';
import { tail } from '../text/words.ts';
import { LEVELS } from '../workflow/task.ts';
import { type Agent, modelsOf, readAgents, withBoardLock } from './agents.ts';
import { wakePrompt } from './instructions.ts';
import { wakesFile } from './layout.ts';
import { type NextStep, nextStepsFor } from './next.ts';
import { DEFAULT_LEASE_HOURS } from './state.ts';
import { type Reading, readTasks } from './tasks.ts';

const QUIET_MS = 25 * MINUTE;
const COOLDOWN_MS = 30 * MINUTE;
const FAILURES_BEFORE_COOLDOWN = 3;

const Wakes = z.object({
  recent: z.array(z.object({ job: z.string(), agent: z.string(), at: z.number() })),
  channels: z.record(z.string(), z.object({ failures: z.number(), restsUntil: z.number() })),
});
type Wakes = z.infer<typeof Wakes>;

export interface Wake {
  agent: string;
  task: string;
  step: NextStep['step'];
  outcome: 'due' | 'woken' | 'failed' | 'skipped';
  detail?: string;
}

export interface WakeOptions {
  env: Environment;
  dryRun?: boolean;
  clock?: () => number;
}

interface Call {
  agent: Agent;
  job: NextStep;
  skipped?: string;
}

/** Runs the wake command of each agent that is due for something, and waits for them all. */
export async function wakeAgents(root: string, { env, dryRun, clock = Date.now }: WakeOptions): Promise<Wake[]> {
  const agents = readAgents(root);
  const readings = readTasks(root);
  const choose = (wakes: Wakes) => chooseCalls(agents, readings, wakes, clock());
  // Calls are on disk before they are made, so two wakes at once cannot both make one.
  const calls = dryRun ? choose(readWakes(root)) : await updateWakes(root, choose);
  return Promise.all(
    calls.map(async ({ agent, job, skipped }): Promise<Wake> => {
      const wake = { agent: agent.name, task: job.task.id, step: job.step };
      if (skipped || dryRun) return { ...wake, outcome: skipped ? 'skipped' : 'due', detail: skipped };
      const { ok, exitCode, stderr } = await runShell(agent.wake_command ?? '', {
        env: { ...env, CCLOOP_BOARD_ROOT: root },
        cwd: root,
        input: wakePrompt(root, job, agent.name),
        timeoutMs: DEFAULT_LEASE_HOURS * HOUR,
      });
      await updateWakes(root, (wakes) => recordExit(wakes, { agent, job }, ok, clock()));
      if (ok) return { ...wake, outcome: 'woken' };
      return { ...wake, outcome: 'failed', detail: tail(stderr.trim(), 300) || `its command exited with ${exitCode}` };
    }),
  );
}

/** One job for each agent, and one agent for each job. Lower levels choose first, which keeps the higher ones free. */
function chooseCalls(agents: Agent[], readings: Reading[], wakes: Wakes, now: number): Call[] {
  wakes.recent = wakes.recent.filter(({ at }) => now - at < QUIET_MS);
  const level = (agent: Agent) => LEVELS.indexOf(agent.max_execute_level);
  const wakeable = agents.filter((agent) => agent.wake_command?.trim()).sort((a, b) => level(a) - level(b));
  return wakeable.flatMap((agent): Call[] => {
    const earlier = (job: NextStep) => wakes.recent.find((wake) => wake.job === keyOf(job));
    const jobs = nextStepsFor(readings, agent, modelsOf(agent), now);
    const job = jobs.find((each) => (earlier(each)?.agent ?? agent.name) === agent.name);
    if (!job || isUnderWay(job)) return [];
    const restsUntil = wakes.channels[agent.name]?.restsUntil ?? 0;
    if (restsUntil > now) return [{ agent, job, skipped: `its channel rests until ${clockTime(restsUntil, now)}` }];
    const woken = earlier(job);
    if (woken) return [{ agent, job, skipped: `it was woken for this at ${clockTime(woken.at, now)}` }];
    wakes.recent.push({ job: keyOf(job), agent: agent.name, at: now });
    return [{ agent, job }];
  });
}

/** An agent with a live lease that it took or renewed itself is at work, and is left alone. */
function isUnderWay({ step, task }: NextStep): boolean {
  return step === 'resume' && (!task.state.idle || task.trail.at(-1)?.action === 'renew');
}

function keyOf({ step, task }: NextStep): string {
  return `${task.id} ${step} ${task.state.round} ${task.state.submissions}`;
}

function recordExit(wakes: Wakes, { agent, job }: Call, ok: boolean, now: number): void {
  const failures = ok ? 0 : (wakes.channels[agent.name]?.failures ?? 0) + 1;
  wakes.channels[agent.name] =
    failures < FAILURES_BEFORE_COOLDOWN ? { failures, restsUntil: 0 } : { failures: 0, restsUntil: now + COOLDOWN_MS };
  if (!ok) wakes.recent = wakes.recent.filter((wake) => wake.job !== keyOf(job));
}

function readWakes(root: string): Wakes {
  return readStored(wakesFile(root), Wakes) ?? { recent: [], channels: {} };
}

function updateWakes<T>(root: string, change: (wakes: Wakes) => T): Promise<T> {
  return withBoardLock(root, () => {
    const wakes = readWakes(root);
    const result = change(wakes);
    writeStored(wakesFile(root), wakes);
    return result;
  });
}
