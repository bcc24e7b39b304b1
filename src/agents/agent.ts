import type { Environment } from '../processes/spawn.ts';
import type { Rule } from '../sandbox/access.ts';
import type { AgentKind, AgentResult, Spend } from '../workflow/agent-result.ts';
import type { Uncovered } from './login-folder.ts';
import type { Placement } from './own-folder.ts';

/** One kind of agent: what to run, and how to read what it prints. */
export interface Agent {
  kind: AgentKind;
  /** The prompt goes on stdin. `env` is added to the agent's environment. */
  invocation(request: AgentRequest): { argv: string[]; env: Record<string, string> };
  /** `before` is the `sessionTotals` of the run that this one continues. */
  reader(before?: Spend): StreamReader;
  needs(placement: Placement, argv: readonly string[]): Needs;
}

/** What an agent needs in the sandbox, besides the task's folder. */
export interface Needs {
  rules: Rule[];
  env: Environment;
  /** What the user's settings start: hooks and MCP servers. */
  programs: string[];
  /** The addresses of its model. */
  endpoints: string[];
  uncovered: Uncovered;
  keychain?: boolean;
}

export interface AgentRequest {
  command: string[];
  model?: string;
  extraArgs: string[];
  /** For Codex, which takes its address from its own settings and would send the gateway's token there. */
  gatewayUrl?: string;
  allowedTools?: string;
  maxTurns: number;
  cwd: string;
  /** Where the attachments are. */
  readableDirs: string[];
  /** The session to continue. */
  resume?: string;
  /** A summary or a probe: it needs no tools, and `cwd` may be no repository. */
  answerOnly?: boolean;
  /** ccloop's sandbox is around it, so it needs none of its own. */
  isConfined?: boolean;
}

/** A piece of the stream as a person would read it. */
export interface AgentEvent {
  type: 'said' | 'tool' | 'output' | 'note';
  text: string;
}

/** What the agent is doing, which decides how long it may be silent. */
export type Phase = 'thinking' | 'in-tool' | 'finished';

/** Reads one run's stream. The same lines always give the same events. */
export interface StreamReader {
  read(line: string): AgentEvent[];
  phase(): Phase;
  ending(exit: Exit): AgentResult;
}

/** Why ccloop ended a run: one of its limits, or somebody's request. */
export interface Cutoff {
  reason: string;
  requested: boolean;
}

export interface Exit {
  /** Absent if the runner was killed, or the machine went down. */
  code?: number;
  cutoff?: Cutoff;
  /** The end of it. */
  stderr: string;
  /** It wrote nothing to stdout. */
  isMute?: boolean;
  /** When the agent last printed, and its `TZ`: a reset time may name neither a day nor a zone. */
  at: number;
  timeZone?: string;
}

/** Nobody is there to answer git. */
export const UNATTENDED = { GIT_TERMINAL_PROMPT: '0', GIT_EDITOR: 'true' };
