import { accountConfig } from '../../accounts/account-config.ts';
import { readAccountRow } from '../../accounts/rows.ts';
import { type AccountStoreAddress, openAccounts } from '../../accounts/store.ts';
import { usesOf } from '../../config/agent-config.ts';
import { type InstanceEntry, readRegistry } from '../../config/registry.ts';
import { loadSettings } from '../../config/settings.ts';
import type { AccountRow, InstanceRow, RunRow, TaskRow } from '../../overview/rows.ts';
import { byUrgency } from '../../overview/task-rows.ts';
import type { Environment } from '../../processes/spawn.ts';
import { isPaused, PAUSED } from '../../queue/pause.ts';
import { RunRows } from '../../runs/run-rows.ts';
import { RunStore } from '../../runs/run-store.ts';
import { messageOf } from '../../text/errors.ts';
import { DAY } from '../../text/time.ts';
import { trackerOf } from '../../trackers/registry.ts';
import { spendOf } from '../../workflow/run.ts';
import { readLastView } from './last-view.ts';

export interface LastKnown {
  /** `asOf` is when the rows were saved, where they are not live. */
  instances: (InstanceRow & { asOf?: string })[];
  accounts: AccountRow[];
  tasks: TaskRow[];
}

/** What each instance's last tick left on disk. Settings and accounts are read as they are now. */
export async function lastKnownStatus(entries: InstanceEntry[], env: Environment): Promise<LastKnown> {
  const addresses = new Map<string, AccountStoreAddress>();
  const views = entries.map((entry) => {
    const view = attempt(() => readLastView(entry));
    const loaded = attempt(() => loadSettings(entry.stateDir, env).settings);
    const settings = loaded.value;
    const row = view.value?.row ?? {
      ...unticked(entry.name, view.problem),
      source: settings ? trackerOf(settings).source : '',
      accounts: [...(settings?.CLAUDE_ACCOUNT ?? [])],
    };
    for (const { key, address } of usesOf(settings)) addresses.set(key, address);
    const now = { nextTickAt: undefined, asOf: view.value?.at, configError: loaded.problem ?? row.configError };
    return {
      row: { ...row, ...now, ...pauseOf(entry, row) },
      tasks: (view.value?.tasks ?? []).map((task) => withLiveSpend(entry, task)),
    };
  });
  return {
    instances: views.map((view) => view.row),
    accounts: await accountRows(addresses, env),
    tasks: views.flatMap((view) => view.tasks).sort(byUrgency),
  };
}

/** The runs that were under way at `since` or began later, newest first. None is taken to last longer than two days. */
export function recentRuns(
  entries: InstanceEntry[],
  since: number,
  report: (problem: string) => void = () => {},
): RunRow[] {
  return entries
    .flatMap(({ name, stateDir }) =>
      new RunRows(name, new RunStore(stateDir, report)).list(Math.max(0, since - 2 * DAY)),
    )
    .filter(({ endedAt }) => !endedAt || Date.parse(endedAt) >= since)
    .sort((a, b) => (a.startedAt < b.startedAt ? 1 : -1));
}

/** A lone `ccloop tick` saves the view when its run begins, and the run's figures only in its record. */
function withLiveSpend({ stateDir }: InstanceEntry, task: TaskRow): TaskRow {
  const { run: id } = task;
  const run = id ? attempt(() => new RunStore(stateDir, () => {}).read(id)).value : undefined;
  return run?.spendSoFar ? { ...task, spend: spendOf(run) } : task;
}

function pauseOf({ stateDir }: InstanceEntry, { health }: InstanceRow): Partial<InstanceRow> {
  if (isPaused(stateDir)) return { health: 'paused', reason: PAUSED };
  return health === 'paused' ? { health: 'ok', reason: undefined } : {};
}

function unticked(name: string, reason = 'has not ticked yet'): InstanceRow {
  const blank = { source: '', worker: '', workdir: '', accounts: [], warnings: [], spentTodayUsd: 0, revision: 0 };
  return { name, ...blank, health: 'starting', reason };
}

function accountRows(addresses: Map<string, AccountStoreAddress>, env: Environment): Promise<AccountRow[]> {
  const config = readRegistry(env);
  const read = async ([name, address]: [string, AccountStoreAddress]) => {
    const opening = openAccounts(address, env);
    const row = await readAccountRow(name, opening, accountConfig(config, name));
    await Promise.allSettled([opening.then((store) => store.close())]);
    return row;
  };
  return Promise.all([...addresses].sort(([a], [b]) => (a < b ? -1 : 1)).map(read));
}

/** One instance's damaged file must not hide the others. */
function attempt<T>(read: () => T): { value?: T; problem?: string } {
  try {
    return { value: read() };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}
