import { Budgets } from '../../trackers/github/budget.ts';
import { GitHubClient } from '../../trackers/github/client.ts';
import type { Settings } from '../config/settings.ts';

/** For the few requests of one command. */
export function clientOf(settings: Settings, token: string): GitHubClient {
  return new GitHubClient({ apiUrl: settings.GITHUB_API_URL, token, budgets: new Budgets() });
}
