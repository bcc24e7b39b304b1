// A lock server may restart without its data. The day's spend is then rebuilt from the runs on disk.
import { accountKey, usesOf } from '../config/agent-config.ts';
import { readInstance } from '../config/read-instance.ts';
import { entriesOf } from '../config/registry.ts';
import type { Settings } from '../config/settings.ts';
import type { InstanceContext } from '../instances/context.ts';
import type { RunStore } from '../runs/run-store.ts';
import { trackerOf } from '../trackers/registry.ts';
import { type AccountHealth, lacksShare, withShare } from './health.ts';

/** Names an instance among all the machines that share an account. */
export function workerOf(settings: Settings): string {
  return `${settings.WORKER_ID} ${trackerOf(settings).source}`;
}

/**
 * The health with what the server has lost of this instance's spend. The first time in a day, or since a loss, it adds
 * the machine's other instances too, since their next ticks may come after this one has started a run.
 */
export function withRestoredSpend(
  context: InstanceContext,
  key: string,
  health: AccountHealth,
  now: number,
): AccountHealth {
  const { settings, runs } = context;
  if (!settings.CLAUDE_ACCOUNT_LOCK_URL) return health;
  const others = lacksShare(health, workerOf(settings), now) ? othersOnServer(context) : [];
  return [{ settings, runs }, ...others].reduce((sofar, instance) => {
    const charged = instance.runs.chargedToday(({ kind, account }) => accountKey(kind, account) === key, now);
    return withShare(sofar, workerOf(instance.settings), charged, now);
  }, health);
}

/** For every tick, so that other machines learn what an idle instance has spent. */
export async function restoreSpend(context: InstanceContext): Promise<void> {
  if (!context.settings.CLAUDE_ACCOUNT_LOCK_URL) return;
  const store = await context.accounts();
  for (const key of new Set(usesOf(context.settings).map((use) => use.key))) {
    const restore = (health: AccountHealth) => withRestoredSpend(context, key, health, Date.now());
    const health = await store.health(key);
    if (restore(health) !== health) await store.update(key, restore);
  }
}

function othersOnServer({
  name,
  host,
  otherRuns,
  settings: own,
}: InstanceContext): { settings: Settings; runs: RunStore }[] {
  return entriesOf(host.config()).flatMap((entry) => {
    const settings = entry.name === name ? undefined : readInstance(entry, host.env).settings;
    if (!settings || settings.CLAUDE_ACCOUNT_LOCK_URL !== own.CLAUDE_ACCOUNT_LOCK_URL) return [];
    return { settings, runs: otherRuns(entry.stateDir) };
  });
}
