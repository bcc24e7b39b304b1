import type { AgentKind } from '../workflow/agent-result.ts';
import type { Agent } from './agent.ts';
import { claude } from './claude/claude.ts';
import { codex } from './codex/codex.ts';
import { command } from './command/command.ts';

export function agentOf(kind: AgentKind): Agent {
  return { claude, codex, command }[kind];
}
