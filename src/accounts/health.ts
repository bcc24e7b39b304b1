import * as z from 'zod';
import { clockTime, DAY, dayOf, doubling, HOUR, isoTime, MINUTE } from '../text/time.ts';
import { type AgentResult, type Cost, ModelRest, Shares, UsageWindows } from '../workflow/agent-result.ts';
import { restOfModel, sharesAfter } from './allowance.ts';
import { afterNoReply, afterReply, Unanswered } from './unanswered.ts';

/** What every process that uses an account knows of it. */
export const AccountHealth = z.object({
  rest: z.object({ until: z.string(), reason: z.string() }).optional(),
  modelRests: z.array(ModelRest).optional(),
  /** With `only`, it is parked for that instance alone, whose model or command is at fault. */
  parked: z
    .object({ since: z.string(), reason: z.string(), probeAt: z.string(), only: z.string().optional() })
    .optional(),
  /** A person waits to attach with it, so no run takes it. */
  wantedUntil: z.string().optional(),
  /** Results in a row that spent no attempt. */
  failures: z.number(),
  unanswered: z.array(Unanswered).optional(),
  windows: UsageWindows.optional(),
  perRun: Shares.optional(),
  spent: z
    .object({
      day: z.string(),
      usd: z.number(),
      estimatedUsd: z.number().optional(),
      /** Each worker's part of `usd`, by which it can tell what the store has lost. */
      shares: z.record(z.string(), z.number()).optional(),
    })
    .optional(),
  /** The last run charged, so that settling it again after a crash charges nothing. */
  lastRun: z.string().optional(),
  /** Those just before it: without a lease, several may end at once. */
  earlierRuns: z.array(z.string()).optional(),
});
export type AccountHealth = z.infer<typeof AccountHealth>;

export const HEALTHY: AccountHealth = { failures: 0 };

const FIRST_PROBE = 10 * MINUTE;
const LONGEST_WAIT = 6 * HOUR;
const REMEMBERED_RUNS = 20;
const ROUNDING_USD = 1e-6;

/** One call of an agent. A question is a probe or a summary. */
export interface AgentCall {
  id: string;
  isQuestion?: boolean;
  /** The task that it works on, by a name that no other instance's has. */
  task?: string;
  /** The model that was asked for. */
  model?: string;
}

export function afterRun(
  health: AccountHealth,
  { id, isQuestion, task, model, instance, worker }: AgentCall & { instance: string; worker: string },
  result: AgentResult,
  now: number,
): AccountHealth {
  const settled = [health.lastRun ?? [], health.earlierRuns ?? []].flat();
  if (settled.includes(id)) return health;
  const charged = {
    ...health,
    lastRun: id,
    earlierRuns: settled.slice(0, REMEMBERED_RUNS),
    windows: result.windows
      ? {
          fiveHour: result.windows.fiveHour ?? health.windows?.fiveHour,
          weekly: result.windows.weekly ?? health.windows?.weekly,
        }
      : health.windows,
    perRun:
      result.kind === 'completed' && !isQuestion
        ? sharesAfter(health.perRun, health.windows, result.windows)
        : health.perRun,
    spent: withCharge(health, worker, result.spend, now),
    unanswered: hasReplied(result) && health.unanswered ? afterReply(health.unanswered, task) : health.unanswered,
  };
  const failures = health.failures + 1;
  const park = (only?: string, waitMs = doubling(FIRST_PROBE, failures, LONGEST_WAIT)): AccountHealth => {
    const since = asSeenBy(instance, health).parked?.since ?? isoTime(now);
    return { ...charged, failures, parked: { since, reason: result.detail, probeAt: isoTime(now + waitMs), only } };
  };
  switch (result.kind) {
    case 'login-lost':
    case 'billing':
    case 'refused':
      return park();
    case 'bad-command':
    case 'unknown-model':
      // A model and a command are one instance's settings. If a second instance fails so, the account is parked for all.
      return park(!health.parked || health.parked.only === instance ? instance : undefined);
    case 'unanswered': {
      if (!task) return asSeenBy(instance, health).parked ? park(health.parked?.only) : charged;
      const { blame, tasks: unanswered } = afterNoReply(health.unanswered ?? [], task);
      if (blame === 'account') return { ...park(), unanswered };
      if (blame === 'ask' && !health.parked) return { ...park(undefined, 0), failures: health.failures, unanswered };
      return { ...charged, unanswered };
    }
    case 'usage-limit':
    case 'outage': {
      // A reset time in the past would have the account hammered, so it counts as unknown.
      const resets = result.resetsAt && Date.parse(result.resetsAt) > now ? result.resetsAt : undefined;
      const until = resets ?? isoTime(now + doubling(MINUTE, failures, HOUR));
      // A usage limit shows that the login works. An outage shows nothing.
      const parked = result.kind === 'outage' ? health.parked : undefined;
      if (result.limitedModel) {
        const rest = { model: result.limitedModel, until, askedAs: [model ?? ''] };
        return { ...charged, failures, parked, modelRests: withModelRest(health, rest, now) };
      }
      return { ...charged, failures, parked, rest: { until, reason: result.detail } };
    }
    case 'completed':
      if (health.parked && !asSeenBy(instance, health).parked) return charged;
      // A short question may pass where real work fails, so the waits go on growing until a run completes.
      return { ...charged, failures: isQuestion ? health.failures : 0, parked: undefined };
    case 'interrupted':
    case 'stale-session':
    case 'wrong-choice':
      return charged;
  }
}

function withModelRest(health: AccountHealth, rest: ModelRest, now: number): ModelRest[] {
  const rests = restingModels(health, now);
  const earlier = rests.find(({ model }) => model === rest.model);
  const askedAs = [...new Set([...(earlier?.askedAs ?? []), ...rest.askedAs])];
  return [...rests.filter((other) => other !== earlier), { ...rest, askedAs }];
}

export function restingModels({ modelRests = [] }: AccountHealth, now: number): ModelRest[] {
  return modelRests.filter(({ until }) => Date.parse(until) > now);
}

function hasReplied({ kind, spend }: AgentResult): boolean {
  return kind === 'completed' || (kind === 'interrupted' && spend.outputTokens > 0);
}

/** A run that got no reply, as its task should take it once the account's health has heard of it. */
export function resultForTask(
  health: AccountHealth,
  { task }: AgentCall,
  result: AgentResult,
  now: number,
): AgentResult {
  const entry = result.kind === 'unanswered' && health.unanswered?.find((each) => each.task === task);
  if (!entry) return result;
  if (entry.isSuspect) return { ...result, kind: 'interrupted' };
  // Nothing else holds back a task that gets no reply time after time while the account is free.
  if (entry.times === 1 || health.parked) return result;
  return { ...result, resetsAt: isoTime(now + doubling(FIRST_PROBE, entry.times - 1, LONGEST_WAIT)) };
}

function withCharge(health: AccountHealth, worker: string, cost: Cost, now: number): AccountHealth['spent'] {
  const { day, usd, estimatedUsd = 0, shares } = spentNow(health, now) ?? { day: dayOf(now), usd: 0, shares: {} };
  return {
    day,
    usd: usd + cost.costUsd,
    estimatedUsd: estimatedUsd + (cost.estimatedUsd ?? 0) || undefined,
    shares: shares && { ...shares, [worker]: (shares[worker] ?? 0) + cost.costUsd },
  };
}

/** Whether today's spend has yet to hear of this worker. */
export function lacksShare(health: AccountHealth, worker: string, now: number): boolean {
  const shares = sharesToday(health, now);
  return shares !== undefined && shares[worker] === undefined;
}

/** Adds whatever the worker's runs were charged today and the store does not have. The same health if that is nothing. */
export function withShare(health: AccountHealth, worker: string, charged: Cost, now: number): AccountHealth {
  const shares = sharesToday(health, now);
  const lost = Math.max(0, charged.costUsd - (shares?.[worker] ?? 0));
  if (!shares || (worker in shares && lost < ROUNDING_USD)) return health;
  const cost = { costUsd: lost, estimatedUsd: Math.min(lost, charged.estimatedUsd ?? 0) };
  return { ...health, spent: withCharge(health, worker, cost, now) };
}

/** Undefined if the spend was stored without shares, or another machine has begun the next day. */
function sharesToday(health: AccountHealth, now: number): Record<string, number> | undefined {
  const spent = spentNow(health, now);
  if (!spent) return {};
  return spent.day === dayOf(now) ? spent.shares : undefined;
}

export function asSeenBy(instance: string, health: AccountHealth): AccountHealth {
  return (health.parked?.only ?? instance) === instance ? health : { ...health, parked: undefined };
}

export function resumed(health: AccountHealth): AccountHealth {
  return { ...health, failures: 0, rest: undefined, modelRests: undefined, parked: undefined, unanswered: undefined };
}

export function spentToday(health: AccountHealth, now: number): number {
  return spentNow(health, now)?.usd ?? 0;
}

export function estimatedToday(health: AccountHealth, now: number): number | undefined {
  return spentNow(health, now)?.estimatedUsd;
}

/** On another machine that shares the account it may be tomorrow already. */
function spentNow({ spent }: AccountHealth, now: number): AccountHealth['spent'] {
  return spent && spent.day >= dayOf(now) && spent.day <= dayOf(now + DAY) ? spent : undefined;
}

export function restsUntil(health: AccountHealth, now: number): number | undefined {
  const until = health.rest && Date.parse(health.rest.until);
  return until && until > now ? until : undefined;
}

/** Why nothing may be claimed for the account just now, or nothing that asks for this model. */
export function unavailableReason(
  account: string,
  health: AccountHealth,
  now: number,
  model?: string,
): string | undefined {
  if (health.parked)
    return `${account} is parked${health.parked.only ? ` for ${health.parked.only}` : ''}: ${health.parked.reason}`;
  const until = restsUntil(health, now);
  if (until) return `${account} rests until ${clockTime(until, now)}: ${health.rest?.reason}`;
  const rest = restOfModel(health.modelRests, now, model);
  return (
    rest && `${rest.model} rests on ${account} until ${clockTime(Date.parse(rest.until), now)}: usage limit reached`
  );
}
