import type { AccountConfig, GlobalConfig } from '../config/registry.ts';
import type { Settings } from '../config/settings.ts';
import type { AgentKind } from '../workflow/agent-result.ts';

/** What `ccloop accounts add` said of the account that has this key. */
export function accountConfig({ accounts }: GlobalConfig, key: string): AccountConfig | undefined {
  return accounts[key.replace(/^codex:/, '')];
}

/** An account's folder or key is the author's login, which is no use to a reviewer from another maker. */
export function loginOf(config: GlobalConfig, settings: Settings, kind: AgentKind, account: string): AccountConfig {
  const isAuthors = settings.CLAUDE_ACCOUNT.includes(account);
  const sameMaker = (kind === 'codex') === (settings.AGENT_KIND === 'codex');
  return (isAuthors && !sameMaker ? undefined : config.accounts[account]) ?? {};
}

/** The variables that hold the accounts' API keys. Each goes only to its own account's agent. */
export function keyVariables({ accounts }: GlobalConfig): string[] {
  return Object.values(accounts).flatMap(({ apiKeyEnv }) => apiKeyEnv ?? []);
}
