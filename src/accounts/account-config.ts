import { AGENTS, agentOf } from '../agents/registry.ts';
import type { AccountConfig, GlobalConfig } from '../config/registry.ts';
import type { Settings } from '../config/settings.ts';
import type { AgentKind } from '../workflow/agent-result.ts';

/** What `ccloop accounts add` said of the account that has this key. */
export function accountConfig({ accounts }: GlobalConfig, key: string): AccountConfig | undefined {
  const owner = AGENTS.find(({ accountPrefix }) => accountPrefix && key.startsWith(accountPrefix));
  return accounts[key.slice(owner?.accountPrefix.length)];
}

/** An account's folder or key is the author's login, which is no use to a reviewer with logins of its own. */
export function loginOf(config: GlobalConfig, settings: Settings, kind: AgentKind, account: string): AccountConfig {
  const isAuthors = settings.CLAUDE_ACCOUNT.includes(account);
  const sharesLogins = agentOf(kind).accountPrefix === agentOf(settings.AGENT_KIND).accountPrefix;
  return (isAuthors && !sharesLogins ? undefined : config.accounts[account]) ?? {};
}

/** The variables that hold the accounts' API keys. Each goes only to its own account's agent. */
export function keyVariables({ accounts }: GlobalConfig): string[] {
  return Object.values(accounts).flatMap(({ apiKeyEnv }) => apiKeyEnv ?? []);
}
