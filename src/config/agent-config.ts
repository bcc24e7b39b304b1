import type { AccountStoreAddress } from '../accounts/store.ts';
import type { Agent } from '../agents/agent.ts';
import { agentOf } from '../agents/registry.ts';
import type { AgentKind } from '../workflow/agent-result.ts';
import type { AgentIdentity } from '../workflow/change.ts';
import type { ModelChoice } from '../workflow/model-choice.ts';
import type { Settings } from './settings.ts';

/** An agent as the settings describe it: the author, or its reviewer. */
export interface AgentConfig {
  identity: AgentIdentity;
  agent: Agent;
  /** The setting that names its command, for messages. */
  commandSetting: 'CLAUDE_CMD' | 'REVIEWER_CMD';
  command: string[];
  model?: string;
  effort?: string;
  extraArgs: string[];
  accounts: string[];
}

export interface AccountUse {
  /** As the store knows it: `codex:work` for the Codex login of `work`. */
  key: string;
  name: string;
  address: AccountStoreAddress;
}

export function authorOf(settings: Settings): AgentConfig {
  const { WORKER_ID, AGENT_KIND, AGENT_MODEL, AGENT_LEVEL } = settings;
  return {
    identity: { name: WORKER_ID, model: AGENT_MODEL ?? AGENT_KIND, level: AGENT_LEVEL },
    agent: agentOf(AGENT_KIND),
    commandSetting: 'CLAUDE_CMD',
    command: settings.CLAUDE_CMD,
    model: AGENT_MODEL,
    extraArgs: settings.AGENT_ARGS,
    accounts: settings.CLAUDE_ACCOUNT,
  };
}

export function reviewerOf(settings: Settings): AgentConfig | undefined {
  const { REVIEWER_CMD, REVIEWER_ID, REVIEWER_KIND, REVIEWER_MODEL, REVIEWER_LEVEL } = settings;
  if (!REVIEWER_CMD) return undefined;
  return {
    identity: { name: REVIEWER_ID, model: REVIEWER_MODEL ?? REVIEWER_KIND, level: REVIEWER_LEVEL },
    agent: agentOf(REVIEWER_KIND),
    commandSetting: 'REVIEWER_CMD',
    command: REVIEWER_CMD,
    model: REVIEWER_MODEL,
    extraArgs: [],
    accounts: settings.REVIEWER_ACCOUNT,
  };
}

/** The author as one task wants it. A model in `AGENT_ARGS` would win over the task's, so it is left out. */
export function withChoice(author: AgentConfig, { model, effort }: ModelChoice = {}): AgentConfig {
  const overridden = [...(model ? ['--model', '-m'] : []), ...(effort ? ['--effort'] : [])];
  const extraArgs = author.extraArgs.filter(
    (word, at, all) => !overridden.some((name) => word === name || word.startsWith(`${name}=`) || all[at - 1] === name),
  );
  return { ...author, model: model ?? author.model, effort, extraArgs };
}

export function agentConfigsOf(settings: Settings): AgentConfig[] {
  return [authorOf(settings), reviewerOf(settings) ?? []].flat();
}

/** The accounts of an instance's author and reviewer. None if its settings cannot be read. */
export function usesOf(settings: Settings | undefined): AccountUse[] {
  if (!settings) return [];
  const address = accountStoreOf(settings);
  return agentConfigsOf(settings).flatMap(({ agent, accounts }) =>
    accounts.map((name) => ({ key: accountKey(agent.kind, name), name, address })),
  );
}

/** The name under which an account rests and is leased. A Codex login is not the Claude login of the same name. */
export function accountKey(kind: AgentKind, account: string): string {
  return agentOf(kind).accountPrefix + account;
}

export function needsLease(kind: AgentKind, settings: Settings): boolean {
  return agentOf(kind).takesLease && settings.CLAUDE_ACCOUNT_LOCK_ENABLED;
}

export function accountStoreOf(settings: Settings): AccountStoreAddress {
  return { dir: settings.CLAUDE_ACCOUNT_LOCK_DIR, url: settings.CLAUDE_ACCOUNT_LOCK_URL };
}
