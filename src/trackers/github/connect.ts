import type { OpenTracker } from '../row.ts';
import { Budgets } from './budget.ts';
import { GitHubTracker } from './github-tracker.ts';

export function connect(): OpenTracker {
  const budgets = new Budgets();
  return ({ source, token, settings, worker, cacheDir, readOnly, filter, env }) => {
    const apiUrl = settings.GITHUB_API_URL;
    const tracker = new GitHubTracker({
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
      pollIntervalMs: (wantedMs) => budgets.pollInterval(wantedMs, apiUrl, token),
      close: () => tracker.close(),
    };
  };
}
