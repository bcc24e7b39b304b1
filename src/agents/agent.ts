import type { Environment } from '../processes/spawn.ts';
import type { Rule } from '../sandbox/access.ts';
import type { AgentKind, AgentResult, SessionTotals, Spend } from '../workflow/agent-result.ts';
import type { Uncovered } from './login-folder.ts';
import type { Placement } from './own-folder.ts';
import type { Estimate, Prices } from './prices.ts';
import type { Provider } from './provider.ts';

/** A row of the agents table: all that ccloop knows of one kind of agent. */
export interface Agent {
  kind: AgentKind;
  /** Whether a program with this file name is this agent. Asked when the settings name no kind. */
  isProgram(name: string): boolean;
  /** The prompt goes on stdin. `env` is added to the agent's environment. */
  invocation(request: AgentRequest): { argv: string[]; env: Record<string, string> };
  /** Its own program on a conversation, for a person at a terminal. Undefined if it has none. */
  interactive: ((request: InteractiveRequest) => string[]) | undefined;
  /** `before` is the `sessionTotals` of the run that this one continues. */
  reader(before?: SessionTotals, metering?: Metering): StreamReader;
  /** Lines of stderr that count as part of its stream, for a program that reports its retries only there. */
  streamedStderr?: RegExp;
  /** For runs whose cost it does not report. */
  prices: Prices;
  /** Whether it says how many tokens it used. Otherwise only its prompt and its answer can be counted. */
  reportsTokens: boolean;
  /** Undefined if its stream says all that it used. */
  sessionFiles: SessionFiles | undefined;
  /** Whether it loads the nearest `.env` above its folder. With no sandbox, that is the instance's. */
  loadsEnvFiles?: boolean;
  needs(placement: Placement, argv: readonly string[]): Needs;
  /** Undefined for a program that may call any provider's models. */
  provider: Provider | undefined;
  login: Login;
  /** Whether an account serves one of its runs at a time. */
  takesLease: boolean;
  /** Goes before an account's name in the account store, to keep its logins apart from other agents'. */
  accountPrefix: string;
}

export interface Metering {
  estimate: Estimate;
  promptBytes: number;
}

/** For a reader that is only asked what the agent is doing. */
export const UNMETERED: Metering = { estimate: () => 0, promptBytes: 0 };

/** The files in which an agent records each conversation, and what it used. */
export interface SessionFiles {
  /** `privateDir` is given for a run in the sandbox. */
  folder(env: Environment, privateDir: string | undefined): string;
  find(folder: string, session: string): string | undefined;
}

/** A stored login. */
export interface Login {
  /** The variable that names its folder. */
  folderVariable: string;
  /** Where it is kept otherwise, relative to the home. */
  homePaths: string[];
  /** Undefined if the program cannot be asked. */
  check: LoginCheck | undefined;
}

export interface LoginCheck {
  statusArgs: string[];
  signInArgs: string[];
  /** Undefined if the answer cannot be read. */
  read(answer: { ok: boolean; stdout: string }): LoginStatus | undefined;
}

export interface LoginStatus {
  loggedIn: boolean;
  email?: string | null;
  orgId?: string | null;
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
  /** How hard the model should think, as one lower-case word such as `high`. An agent without the notion ignores it. */
  effort?: string;
  extraArgs: string[];
  /** For a program that takes its address from its own settings, and would send the gateway's token there. */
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

export type InteractiveRequest = Pick<
  AgentRequest,
  'command' | 'model' | 'effort' | 'gatewayUrl' | 'cwd' | 'isConfined'
> & {
  resume: string;
};

/** A piece of the stream as a person would read it. */
export interface AgentEvent {
  type: 'said' | 'tool' | 'output' | 'note';
  text: string;
}

/** What the agent is doing, which decides how long it may be silent. `waiting` is between a failed request and its retry. */
export type Phase = 'thinking' | 'in-tool' | 'waiting' | 'finished';

/** Reads one run's stream. The same lines always give the same events. */
export interface StreamReader {
  read(line: string): AgentEvent[];
  /** For an agent with `sessionFiles`: the conversation, once it is known, and a reader for its file's lines. */
  sessionFile?(): { session: string; read(line: string): void } | undefined;
  /** The conversation, once it is known. */
  session(): string | undefined;
  phase(): Phase;
  /** So far. */
  spend(): Spend;
  result(exit: Exit): AgentResult;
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
