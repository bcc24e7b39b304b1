import { type AgentConfig, accountKey, needsLease } from '../config/agent-config.ts';
import type { InstanceContext } from '../instances/context.ts';
import { tellOperator } from '../notifications/tell-operator.ts';
import { messageOf } from '../text/errors.ts';
import { clockTime, dayOf } from '../text/time.ts';
import { dollars } from '../text/words.ts';
import { type AgentKind, type AgentResult, isAccountFailure } from '../workflow/agent-result.ts';
import { sameName } from '../workflow/reviewers.ts';
import type { Priority } from '../workflow/task.ts';
import { accountConfig } from './account-config.ts';
import { type Allowance, inSpendingOrder, reservedUntil, restOfModel } from './allowance.ts';
import {
  type AccountHealth,
  type AgentCall,
  afterRun,
  asSeenBy,
  restsUntil,
  resultForTask,
  spentToday,
  unavailableReason,
} from './health.ts';
import { withRestoredSpend, workerOf } from './restore-spend.ts';
import type { Lease } from './store.ts';

/** The right to run an agent on an account. */
export interface AccountLease {
  account: string;
  lock?: Lease;
}

export interface Availability {
  /** In the order in which they should be spent. */
  free: string[];
  /** Whether one is well, but in use or another instance's turn. */
  busy: boolean;
  /** Parked, and due for another try. */
  toProbe: string[];
  /** Whether the settings are wrong for every one. */
  isMisconfigured: boolean;
  /** Why none is free. */
  reason: string;
  /** When the first rest ends. */
  until?: number;
}

/** Looks at the accounts and takes nothing. */
export async function availability(
  context: InstanceContext,
  { agent: { kind }, accounts, model }: AgentConfig,
  now: number,
  priority?: Priority,
): Promise<Availability> {
  const store = await context.accounts();
  const wrongSetting = (account: string) =>
    missingKey(context, accountKey(kind, account)) ?? misspelling(context, account);
  const found: Availability = {
    free: [],
    busy: false,
    toProbe: [],
    isMisconfigured: accounts.every(wrongSetting),
    reason: '',
  };
  const reasons: string[] = [];
  const free: (Allowance & { account: string })[] = [];
  for (const account of accounts) {
    const key = accountKey(kind, account);
    const health = asSeenBy(context.name, withRestoredSpend(context, key, await store.health(key), now));
    const allowance = allowanceOf(context, key, health);
    const unavailable =
      unavailableReason(key, health, now, model) ??
      inReserve(key, allowance, now) ??
      overBudget(context, key, health, now) ??
      wrongSetting(account);
    const leased = needsLease(kind, context.settings);
    const holder = leased ? await store.holder(key) : undefined;
    if (unavailable) {
      reasons.push(unavailable);
      const modelRest = restOfModel(health.modelRests, now, model);
      const until =
        restsUntil(health, now) ?? (modelRest ? Date.parse(modelRest.until) : reservedUntil(allowance, now));
      if (until) found.until = Math.min(until, found.until ?? until);
      if (health.parked && Date.parse(health.parked.probeAt) <= now && !holder) found.toProbe.push(account);
    } else if (holder || (leased && !context.host.mayTake(context.name, key, priority))) {
      reasons.push(holder ? `waits for ${key}, in use by ${holder.instance}` : `waits for its turn at ${key}`);
      found.busy = true;
    } else if (leased && Date.parse(health.wantedUntil ?? '') > now) {
      reasons.push(`waits for ${key}, which someone is about to attach with`);
      found.busy = true;
    } else {
      free.push({ ...allowance, account });
    }
  }
  return { ...found, free: inSpendingOrder(free, now).map(({ account }) => account), reason: reasons.join('; ') };
}

/** Takes the first of these accounts that is still free and well. */
export async function leaseFirstFree(
  context: InstanceContext,
  { agent: { kind }, model }: AgentConfig,
  accounts: string[],
  task: string,
): Promise<AccountLease | undefined> {
  for (const account of accounts) {
    const lease = await leaseAccount(context, kind, account, task);
    if (!lease) continue;
    // Its last holder may have met a limit, or the reserve, since it was looked at.
    if (!(await whyUnavailable(context, accountKey(kind, account), model).catch(messageOf))) return lease;
    await lease.lock?.release();
  }
  return undefined;
}

export async function leaseAccount(
  context: InstanceContext,
  kind: AgentKind,
  account: string,
  task: string,
): Promise<AccountLease | undefined> {
  if (!needsLease(kind, context.settings)) return { account };
  const lock = await (await context.accounts()).acquire(accountKey(kind, account), { instance: context.name, task });
  return lock && { account, lock };
}

export async function whyUnavailable(
  context: InstanceContext,
  key: string,
  model?: string,
): Promise<string | undefined> {
  const health = asSeenBy(context.name, await (await context.accounts()).health(key));
  const now = Date.now();
  return unavailableReason(key, health, now, model) ?? inReserve(key, allowanceOf(context, key, health), now);
}

/**
 * Books what an agent used, and what its result says of the account. The call's id makes that happen once. Gives the
 * result by which the task is judged.
 */
export async function recordUsage(
  context: InstanceContext,
  key: string,
  call: AgentCall,
  result: AgentResult,
): Promise<AgentResult> {
  const now = Date.now();
  const health = await (await context.accounts()).update(key, (before) =>
    afterRun(
      withRestoredSpend(context, key, before, now),
      { ...call, instance: context.name, worker: workerOf(context.settings) },
      result,
      now,
    ),
  );
  const unavailable = isAccountFailure(result) && unavailableReason(key, health, now, call.model);
  if (unavailable) context.log('warn', unavailable);
  // Sent from here, since only the run that caused it gets here, however many instances wait for the account.
  // If a probe is due at once, it decides whether there is anything to tell.
  if (unavailable && health.parked && Date.parse(health.parked.probeAt) > now) {
    const text = `${unavailable.replace(/\.$/, '')}. Fix it, then run: ccloop accounts resume ${key}`;
    await tellOperator(context, { key: `parked ${key} ${health.parked.since}`, event: 'parked', text });
  }
  const spent = overBudget(context, key, health, now);
  if (spent) await tellOperator(context, { key: `budget ${key} ${dayOf(now)}`, event: 'budget', text: spent });
  return resultForTask(asSeenBy(context.name, health), call, result, now);
}

function allowanceOf({ host }: InstanceContext, key: string, { windows }: AccountHealth): Allowance {
  const { reserve, apiKeyEnv } = accountConfig(host.config(), key) ?? {};
  return { windows, reserve, isMetered: apiKeyEnv !== undefined };
}

function inReserve(key: string, allowance: Allowance, now: number): string | undefined {
  const until = reservedUntil(allowance, now);
  return until ? `${key} has only its reserve of ${allowance.reserve}% left until ${clockTime(until, now)}` : undefined;
}

function missingKey({ host, env }: InstanceContext, key: string): string | undefined {
  const variable = accountConfig(host.config(), key)?.apiKeyEnv;
  return variable && !env[variable] ? `${key} takes its key from ${variable}, which is not set in .env` : undefined;
}

/** A name that was never added is only a lock name, so a slip of letter case would change who pays. */
function misspelling({ host }: InstanceContext, account: string): string | undefined {
  const names = Object.keys(host.config().accounts);
  const meant = !names.includes(account) && names.find((name) => sameName(name, account));
  return meant ? `the settings name the account ${account}, which was added as ${meant}; spell it so` : undefined;
}

function overBudget(context: InstanceContext, key: string, health: AccountHealth, now: number): string | undefined {
  const budget = accountConfig(context.host.config(), key)?.dailyBudgetUsd;
  if (budget === undefined || spentToday(health, now) < budget) return undefined;
  return `${key} has spent its daily budget of ${dollars(budget)}`;
}
