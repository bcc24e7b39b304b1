import { accountKey, needsLease } from '../config/agent-config.ts';
import type { Site } from '../instances/context.ts';
import { tellOperator } from '../notifications/tell-operator.ts';
import { messageOf } from '../text/errors.ts';
import { dayOf } from '../text/time.ts';
import { dollars } from '../text/words.ts';
import { type AgentKind, type Ending, isAccountFailure } from '../workflow/agent-result.ts';
import { sameName } from '../workflow/reviewers.ts';
import { accountConfig } from './account-config.ts';
import { type AccountHealth, type AgentCall, afterRun, ailment, asSeenBy, restsUntil, spentToday } from './health.ts';
import type { Lease } from './store.ts';

/** The right to run an agent on an account. */
export interface Seat {
  account: string;
  lease?: Lease;
}

export interface Vacancies {
  free: string[];
  /** Whether one is well, but in use or another instance's turn. */
  busy: boolean;
  /** Parked, and due for another try. */
  toProbe: string[];
  /** Why none is free. */
  reason: string;
  /** When the first rest ends. */
  until?: number;
}

/** Looks at the accounts and takes nothing. */
export async function vacancies(site: Site, kind: AgentKind, accounts: string[], now: number): Promise<Vacancies> {
  const store = await site.accounts();
  const found: Vacancies = { free: [], busy: false, toProbe: [], reason: '' };
  const reasons: string[] = [];
  for (const account of accounts) {
    const key = accountKey(kind, account);
    const health = asSeenBy(site.name, await store.health(key));
    const unwell =
      ailment(key, health, now) ??
      overBudget(site, key, health, now) ??
      missingKey(site, key) ??
      misspelling(site, account);
    const leased = needsLease(kind, site.settings);
    const holder = leased ? await store.holder(key) : undefined;
    if (unwell) {
      reasons.push(unwell);
      const until = restsUntil(health, now);
      if (until) found.until = Math.min(until, found.until ?? until);
      if (health.parked && Date.parse(health.parked.probeAt) <= now && !holder) found.toProbe.push(account);
    } else if (holder || (leased && !site.host.mayTake(site.name, key))) {
      reasons.push(holder ? `waits for ${key}, in use by ${holder.instance}` : `waits for its turn at ${key}`);
      found.busy = true;
    } else {
      found.free.push(account);
    }
  }
  return { ...found, reason: reasons.join('; ') };
}

/** Takes the first of these accounts that is still free and well. */
export async function takeSeat(
  site: Site,
  kind: AgentKind,
  accounts: string[],
  task: string,
): Promise<Seat | undefined> {
  for (const account of accounts) {
    const seat = await takeAccount(site, kind, account, task);
    if (!seat) continue;
    // Its last holder may have met a limit since it was looked at.
    if (!(await ailmentOf(site, accountKey(kind, account)).catch(messageOf))) return seat;
    await seat.lease?.release();
  }
  return undefined;
}

export async function takeAccount(
  site: Site,
  kind: AgentKind,
  account: string,
  task: string,
): Promise<Seat | undefined> {
  if (!needsLease(kind, site.settings)) return { account };
  const lease = await (await site.accounts()).acquire(accountKey(kind, account), { instance: site.name, task });
  return lease && { account, lease };
}

export async function ailmentOf(site: Site, key: string): Promise<string | undefined> {
  return ailment(key, asSeenBy(site.name, await (await site.accounts()).health(key)), Date.now());
}

/** Books what an agent used, and what its ending says of the account. The call's id makes that happen once. */
export async function charge(site: Site, key: string, call: AgentCall, ending: Ending): Promise<void> {
  const now = Date.now();
  const health = await (await site.accounts()).update(key, (before) =>
    afterRun(before, { ...call, instance: site.name }, ending, now),
  );
  const unwell = isAccountFailure(ending) && ailment(key, health, now);
  if (unwell) site.log('warn', unwell);
  // Sent from here, since only the run that caused it gets here, however many instances wait for the account.
  if (unwell && health.parked) {
    const text = `${unwell.replace(/\.$/, '')}. Mend it, then run: ccloop accounts resume ${key}`;
    await tellOperator(site, { key: `parked ${key} ${health.parked.since}`, event: 'parked', text });
  }
  const spent = overBudget(site, key, health, now);
  if (spent) await tellOperator(site, { key: `budget ${key} ${dayOf(now)}`, event: 'budget', text: spent });
}

function missingKey({ host, env }: Site, key: string): string | undefined {
  const variable = accountConfig(host.config(), key)?.apiKeyEnv;
  return variable && !env[variable] ? `${key} takes its key from ${variable}, which is not set in .env` : undefined;
}

/** A name that was never added is only a lock name, so a slip of letter case would change who pays. */
function misspelling({ host }: Site, account: string): string | undefined {
  const names = Object.keys(host.config().accounts);
  const meant = !names.includes(account) && names.find((name) => sameName(name, account));
  return meant ? `the settings name the account ${account}, which was added as ${meant}; spell it so` : undefined;
}

function overBudget(site: Site, key: string, health: AccountHealth, now: number): string | undefined {
  const budget = accountConfig(site.host.config(), key)?.dailyBudgetUsd;
  if (budget === undefined || spentToday(health, now) < budget) return undefined;
  return `${key} has spent its daily budget of ${dollars(budget)}`;
}
