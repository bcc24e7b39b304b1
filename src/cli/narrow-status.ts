import { usesOf } from '../config/agent-config.ts';
import { readInstance } from '../config/read-instance.ts';
import type { InstanceEntry } from '../config/registry.ts';
import type { Environment } from '../processes/spawn.ts';
import type { Status } from './status-text.ts';

/** The part of a supervisor's status that concerns these instances. */
export function narrowStatus(status: Status, entries: InstanceEntry[], env: Environment): Status {
  const names = new Set(entries.map((entry) => entry.name));
  // An instance's row names only its author's accounts, and does not tell a Codex login from a Claude one.
  const accounts = entries.flatMap((entry) => {
    const { settings } = readInstance(entry, env);
    if (settings) return usesOf(settings).map(({ key }) => key);
    return status.instances.find(({ name }) => name === entry.name)?.accounts ?? [];
  });
  return {
    supervisor: status.supervisor,
    instances: status.instances.filter((row) => names.has(row.name)),
    accounts: status.accounts.filter((row) => accounts.includes(row.name)),
    tasks: status.tasks.filter((row) => names.has(row.instance)),
    forecast: { ...status.forecast, tasks: status.forecast.tasks.filter((row) => names.has(row.instance)) },
  };
}
