import type { AgentKind } from '../workflow/agent-result.ts';
import type { Agent } from './agent.ts';
import { claude } from './claude/claude.ts';
import { codex } from './codex/codex.ts';
import { plainCommand } from './command/command.ts';
import { gemini } from './gemini/gemini.ts';
import { openCode } from './opencode/opencode.ts';
import type { Provider } from './provider.ts';

/** The programs that ccloop knows by name. A new agent is added here. */
export const NAMED_AGENTS: Agent[] = [claude, codex, gemini, openCode([claude, codex, gemini])];

/** What a command is taken for when no agent recognises it, since wrappers go by any name. */
export const DEFAULT_AGENT: Agent = claude;
export const PLAIN_COMMAND: Agent = plainCommand(DEFAULT_AGENT);

export const AGENTS: Agent[] = [...NAMED_AGENTS, PLAIN_COMMAND];
export const PROVIDERS: Provider[] = [...new Set(AGENTS.flatMap(({ provider }) => provider ?? []))];
export const LOGIN_FOLDER_VARIABLES: string[] = NAMED_AGENTS.map(({ login }) => login.folderVariable);

export function agentOf(kind: AgentKind): Agent {
  const agent = AGENTS.find((each) => each.kind === kind);
  if (!agent) throw new Error(`This version of ccloop has no agent of the kind "${kind}".`);
  return agent;
}
