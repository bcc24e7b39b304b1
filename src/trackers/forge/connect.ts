import type { OpenTracker } from '../row.ts';
import { Budgets } from './budget.ts';
import type { Forge } from './forge.ts';
import { ForgeTracker } from './forge-tracker.ts';

export function connect(forge: Forge): OpenTracker {
  const budgets = new Budgets();
  return ({ source, token, settings, worker, cacheDir, readOnly, filter, env }) => {
    const apiUrl = String(settings[forge.api.settings.url]);
    const tracker = new ForgeTracker({
      forge,
      repo: source,
      apiUrl,
      token,
      budgets,
      env,
      cacheDir,
      readOnly,
      filter,
      worker: worker.name,
      trustedUsers: settings.TRUSTED_USERS,
      policy: {
        doneLabels: settings.DEPENDENCY_DONE_LABELS,
        closedIsDone: settings.DEPENDENCY_CLOSED_IS_DONE,
        prMergedIsDone: settings.DEPENDENCY_PR_MERGED_IS_DONE,
      },
    });
    return {
      tracker,
      pollIntervalMs: (wantedMs) => budgets.of(forge.api, apiUrl, token).pollInterval(wantedMs),
      close: () => tracker.close(),
    };
  };
}
