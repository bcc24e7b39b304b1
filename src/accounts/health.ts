import * as z from 'zod';
import { clockTime, DAY, dayOf, doubling, HOUR, isoTime, MINUTE } from '../text/time.ts';
import { type AgentResult, UsageWindows } from '../workflow/agent-result.ts';

/** What every process that uses an account knows of it. */
export const AccountHealth = z.object({
  rest: z.object({ until: z.string(), reason: z.string() }).optional(),
  /** With `only`, it is parked for that instance alone, whose model or command is at fault. */
  parked: z
    .object({ since: z.string(), reason: z.string(), probeAt: z.string(), only: z.string().optional() })
    .optional(),
  /** Results in a row that spent no attempt. */
  failures: z.number(),
  windows: UsageWindows.optional(),
  spent: z.object({ day: z.string(), usd: z.number() }).optional(),
  /** The last run charged, so that settling it again after a crash charges nothing. */
  lastRun: z.string().optional(),
});
export type AccountHealth = z.infer<typeof AccountHealth>;

export const HEALTHY: AccountHealth = { failures: 0 };

const FIRST_PROBE = 10 * MINUTE;

/** One call of an agent. A question is a probe or a summary. */
export interface AgentCall {
  id: string;
  isQuestion?: boolean;
}

export function afterRun(
  health: AccountHealth,
  { id, isQuestion, instance }: AgentCall & { instance: string },
  result: AgentResult,
  now: number,
): AccountHealth {
  if (health.lastRun === id) return health;
  const charged = {
    ...health,
    lastRun: id,
    windows: result.windows ?? health.windows,
    spent: { day: spentNow(health, now)?.day ?? dayOf(now), usd: spentToday(health, now) + result.spend.costUsd },
  };
  const failures = health.failures + 1;
  switch (result.kind) {
    case 'login-lost':
    case 'billing':
    case 'bad-command':
    case 'unknown-model': {
      const probeAt = isoTime(now + doubling(FIRST_PROBE, failures, 6 * HOUR));
      const since = asSeenBy(instance, health).parked?.since ?? isoTime(now);
      // A model and a command are one instance's settings. If a second instance fails so, the account is parked for all.
      const isOwn =
        ['unknown-model', 'bad-command'].includes(result.kind) && (!health.parked || health.parked.only === instance);
      return {
        ...charged,
        failures,
        parked: { since, reason: result.detail, probeAt, only: isOwn ? instance : undefined },
      };
    }
    case 'usage-limit':
    case 'outage': {
      // A reset time in the past would have the account hammered, so it counts as unknown.
      const resets = result.resetsAt && Date.parse(result.resetsAt) > now ? result.resetsAt : undefined;
      const until = resets ?? isoTime(now + doubling(MINUTE, failures, HOUR));
      // A usage limit shows that the login works. An outage shows nothing.
      const parked = result.kind === 'outage' ? health.parked : undefined;
      return { ...charged, failures, parked, rest: { until, reason: result.detail } };
    }
    case 'completed':
      if (health.parked && !asSeenBy(instance, health).parked) return charged;
      // A short question may pass where real work fails, so the waits go on growing until a run completes.
      return { ...charged, failures: isQuestion ? health.failures : 0, parked: undefined };
    case 'interrupted':
    case 'stale-session':
      return charged;
  }
}

export function asSeenBy(instance: string, health: AccountHealth): AccountHealth {
  return (health.parked?.only ?? instance) === instance ? health : { ...health, parked: undefined };
}

export function resumed(health: AccountHealth): AccountHealth {
  return { ...health, failures: 0, rest: undefined, parked: undefined };
}

export function spentToday(health: AccountHealth, now: number): number {
  return spentNow(health, now)?.usd ?? 0;
}

/** On another machine that shares the account it may be tomorrow already. */
function spentNow({ spent }: AccountHealth, now: number): AccountHealth['spent'] {
  return spent && spent.day >= dayOf(now) && spent.day <= dayOf(now + DAY) ? spent : undefined;
}

export function restsUntil(health: AccountHealth, now: number): number | undefined {
  const until = health.rest && Date.parse(health.rest.until);
  return until && until > now ? until : undefined;
}

/** Why nothing may be claimed for the account just now. */
export function unavailableReason(account: string, health: AccountHealth, now: number): string | undefined {
  if (health.parked)
    return `${account} is parked${health.parked.only ? ` for ${health.parked.only}` : ''}: ${health.parked.reason}`;
  const until = restsUntil(health, now);
  return until ? `${account} rests until ${clockTime(until, now)}: ${health.rest?.reason}` : undefined;
}
