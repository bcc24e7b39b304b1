// Who was woken for what, and which channels fail. It keeps an agent from being paid twice for one job.
import * as z from 'zod';
import type { Environment, Finished } from '../processes/spawn.ts';
import { readStored, writeStored } from '../storage/stored.ts';
import { clockTime, isoTime, MINUTE } from '../text/time.ts';
import { tail } from '../text/words.ts';
import { withBoardLock } from './agents.ts';
import type { Errand } from './instructions.ts';
import { wakesFile } from './layout.ts';
import { pauseFile } from './wake-channels.ts';

const QUIET_MS = 25 * MINUTE;
const COOLDOWN_MS = 30 * MINUTE;
const FAILURES_BEFORE_COOLDOWN = 3;
const LONGEST_LOG = 200;

const Wake = z.object({
  agent: z.string(),
  task: z.string(),
  step: z.string(),
  outcome: z.enum(['due', 'woken', 'failed', 'skipped']),
  detail: z.string().optional(),
});
export type Wake = z.infer<typeof Wake>;

const Wakes = z.object({
  recent: z.array(z.object({ job: z.string(), agent: z.string(), at: z.number() })),
  channels: z.record(z.string(), z.object({ failures: z.number(), restsUntil: z.number() })),
  log: z.array(Wake.extend({ at: z.string() })).default([]),
});
export type Wakes = z.infer<typeof Wakes>;

/** Why an agent is not woken. */
export interface Obstacle {
  kind: 'paused' | 'resting' | 'repeat';
  detail: string;
}

export function readWakes(root: string): Wakes {
  return readStored(wakesFile(root), Wakes) ?? { recent: [], channels: {}, log: [] };
}

export function updateWakes<T>(root: string, change: (wakes: Wakes) => T): Promise<T> {
  return withBoardLock(root, () => {
    const wakes = readWakes(root);
    const result = change(wakes);
    writeStored(wakesFile(root), wakes);
    return result;
  });
}

/** The agents that were lately woken for this. */
export function wokenFor(wakes: Wakes, errand: Errand, now: number): Wakes['recent'] {
  return wakes.recent.filter(({ job, at }) => job === keyOf(errand) && now - at < QUIET_MS);
}

/** The gravest first. */
export function obstaclesTo(wakes: Wakes, agent: string, errand: Errand, env: Environment, now: number): Obstacle[] {
  const obstacles: Obstacle[] = [];
  const paused = pauseFile(env);
  if (paused) obstacles.push({ kind: 'paused', detail: `waking is paused by ${paused}` });
  const restsUntil = wakes.channels[agent]?.restsUntil ?? 0;
  if (restsUntil > now)
    obstacles.push({ kind: 'resting', detail: `its channel rests until ${clockTime(restsUntil, now)}` });
  const woken = wokenFor(wakes, errand, now).findLast((wake) => wake.agent === agent);
  if (woken) obstacles.push({ kind: 'repeat', detail: `it was woken for this at ${clockTime(woken.at, now)}` });
  return obstacles;
}

/** A call is on disk before it is made, so two wakes at once cannot both make it. */
export function recordCall(wakes: Wakes, agent: string, errand: Errand, now: number): void {
  wakes.recent = [...wakes.recent.filter(({ at }) => now - at < QUIET_MS), { job: keyOf(errand), agent, at: now }];
}

export function recordExit(wakes: Wakes, agent: string, errand: Errand, finished: Finished, now: number): Wake {
  const { ok, exitCode, stderr } = finished;
  const failures = ok ? 0 : (wakes.channels[agent]?.failures ?? 0) + 1;
  wakes.channels[agent] =
    failures < FAILURES_BEFORE_COOLDOWN ? { failures, restsUntil: 0 } : { failures: 0, restsUntil: now + COOLDOWN_MS };
  if (!ok) wakes.recent = wakes.recent.filter((wake) => wake.job !== keyOf(errand) || wake.agent !== agent);
  const detail = ok ? undefined : tail(stderr.trim(), 300) || `its command exited with ${exitCode}`;
  const wake = wakeOf(agent, errand, ok ? 'woken' : 'failed', detail);
  wakes.log = [...wakes.log, { ...wake, at: isoTime(now) }].slice(-LONGEST_LOG);
  return wake;
}

export function wakeOf(agent: string, { task, step }: Errand, outcome: Wake['outcome'], detail?: string): Wake {
  return { agent, task: task.id, step, outcome, detail };
}

function keyOf({ step, task }: Errand): string {
  return `${task.id} ${step} ${task.state.round} ${task.state.submissions}`;
}
