import type { Settings } from '../../config/settings.ts';
import { Budgets } from './budget.ts';
import { GitHubClient } from './client.ts';

/** For the few requests of one command. */
export function clientOf(settings: Settings, token: string): GitHubClient {
  return new GitHubClient({ apiUrl: settings.GITHUB_API_URL, token, budgets: new Budgets() });
}
