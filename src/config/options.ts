// The one table behind parsing, the files that init writes, `ccloop init --help` and docs/settings.md.
import type { Agent } from '../agents/agent.ts';
import { AGENTS, DEFAULT_AGENT, NAMED_AGENTS, PLAIN_COMMAND } from '../agents/registry.ts';
import { TRACKER_OPTIONS } from '../trackers/registry.ts';
import { LEVELS, MERGE_METHODS } from '../workflow/task.ts';
import * as types from './value-types.ts';

export interface Option<T = unknown> {
  type: types.ValueType<T>;
  help: string;
  /** As it would be written in the file. */
  default?: string;
  /** In words, where the default depends on something else. */
  otherwise?: string;
  required?: true;
  /** Another name that it may be written under. */
  alias?: string;
}

const { command, count, flag, identifier, list, names, oneOf, path, seconds, text, url, verbatim, lockDir } = types;
const kind = oneOf(AGENTS.map((agent) => agent.kind));
const quoted = (agent: Agent): string => `\`${agent.kind}\``;
const recognised = NAMED_AGENTS.filter((agent) => agent !== DEFAULT_AGENT).map(quoted);
const kindByCommand = `${recognised.join(', ').replace(/, (?!.*, )/, ' or ')} if the command is so named, else ${quoted(DEFAULT_AGENT)}`;
const level = oneOf(LEVELS);

// biome-ignore format: a table reads best with one row a line
export const MACHINE_OPTIONS = {
  WORKER_ID: { type: identifier, required: true, help: "This worker's name in claims. Each worker on a repository needs its own." },
  WORKDIR: { type: path, required: true, help: 'The clone to work from.' },
  ...TRACKER_OPTIONS,
  CLAUDE_CMD: { type: command, default: 'claude', help: "The agent's command, whichever its kind: a program, with arguments if need be." },
  AGENT_KIND: { type: kind, otherwise: kindByCommand, help: `${NAMED_AGENTS.map(quoted).join(', ')}, or ${quoted(PLAIN_COMMAND)}, which gets the prompt on stdin and prints its final text.` },
  AGENT_MODEL: { type: text, otherwise: "the agent's own", help: 'The model to ask for.' },
  AGENT_ARGS: { type: types.words, default: '', help: 'More arguments for the agent.' },
  AGENT_ALLOWED_TOOLS: { type: verbatim, otherwise: 'what unattended work needs', help: 'The tools that Claude Code may use, as `--allowedTools` takes them.' },
  AGENT_LEVEL: { type: level, default: 'L4', help: 'The hardest tasks that this worker takes, `L1` to `L4`.' },
  AGENT_ENV_PASS: { type: names, default: '', help: 'Names of withheld variables to pass to the agent anyway, an API key included.' },
  REVIEWER_CMD: { type: command, help: "The reviewer's command. Setting it turns on independent review." },
  REVIEWER_KIND: { type: kind, otherwise: kindByCommand, help: 'As `AGENT_KIND`, for the reviewer.' },
  REVIEWER_MODEL: { type: text, otherwise: "the agent's own", help: "The reviewer's model." },
  REVIEWER_LEVEL: { type: level, default: 'L4', help: 'The hardest tasks that the reviewer may pass.' },
  REVIEWER_ID: { type: identifier, otherwise: '`WORKER_ID` with `-reviewer`', help: "The reviewer's name." },
  REVIEWER_ACCOUNT: { type: list, otherwise: "the worker's", help: "The reviewer's account, or a comma list." },
  CLAUDE_ACCOUNT: { type: list, otherwise: '`.claude-account` in the workdir or the state dir, else `default`', help: 'One account, or a comma list of which a run takes the free one whose unused share expires first.' },
  CLAUDE_ACCOUNT_LOCK_ENABLED: { type: flag, default: 'true', help: 'Whether an account is held to one Claude run at a time.' },
  CLAUDE_ACCOUNT_LOCK_DIR: { type: lockDir, default: types.DEFAULT_LOCK_DIR, help: 'Where leases and rests are kept.' },
  CLAUDE_ACCOUNT_LOCK_URL: { type: url('redis', 'rediss'), help: 'A Redis or Valkey server that keeps them for several machines.' },
  MAX_TURNS: { type: count(1), default: '200', help: 'The most turns in one Claude run.' },
  RUN_TIMEOUT_SECONDS: { type: seconds(0.1), default: '7200', help: 'The longest that a run may take.' },
  STALL_TIMEOUT_SECONDS: { type: seconds(0.1), default: '900', help: 'The longest that an agent may be silent.' },
  MAX_ATTEMPTS: { type: count(1), default: '3', help: 'Attempts at a task before it is stuck.' },
  RETRY_DELAY_SECONDS: { type: seconds(0), default: '30', help: 'The wait before the second attempt. It doubles after that.' },
  MAX_FOLLOW_UPS: { type: count(0), default: '10', help: 'Runs that feedback may start, for one issue in one day.' },
  MAX_QUESTIONS: { type: count(0), default: '3', help: 'Questions that the agent may ask about one issue. After that it must decide.' },
  POLL_INTERVAL_SECONDS: { type: seconds(1), default: '15', help: 'The time between looks at the tracker, 1 or more.' },
  MAX_PARALLEL: { type: count(1), default: '1', help: 'Runs of this instance at one time.' },
  PREPARE_AHEAD: { type: count(0), help: 'How many of the next tasks get their workspace and setup while they wait. If unset, `MAX_PARALLEL`.' },
  WORKSPACE_IDLE_HOURS: { type: count(1), default: '24', help: "A task's folder is freed after so long without use, once its work is saved." },
  SANDBOX: { type: flag, default: 'on', help: '`on` or `off`. With `off`, agents and commands can do whatever you can.' },
  SANDBOX_READ: { type: types.paths, default: '', help: 'More paths that runs may read, as a comma list.' },
  SANDBOX_WRITE: { type: types.paths, default: '', help: 'More paths that runs may change, as a comma list.' },
  SANDBOX_PORTS: { type: types.ports, default: '', help: "Ports of this machine's loopback that runs may reach, such as a database's." },
  SANDBOX_NETWORK: { type: oneOf(['proxy', 'host'] as const), default: 'proxy', help: "`proxy` gives each run a network of its own; `host` gives it this machine's." },
  SANDBOX_HOSTS: { type: types.hosts, default: '', help: "If set, the only hosts that runs may reach besides the model's." },
  MAX_OPEN_REVIEWS: { type: count(1), help: 'New work is held back while this many tasks wait for review.' },
  DAILY_BUDGET_USD: { type: types.usd, help: 'New work is held back once the instance has spent this much in a day.' },
  WORK_HOURS: { type: types.hours, otherwise: 'always', help: 'The local hours in which queued tasks start, such as `22:00-07:00`. Work that has begun goes on.' },
  TRUSTED_USERS: { type: names, default: '', help: 'Logins whose words count, besides those with write access.' },
  REFERENCE_SUMMARY_MODE: { type: oneOf(['llm', 'mechanical'] as const), default: 'llm', help: 'How referenced issues are summarised: `llm` or `mechanical`.' },
  NOTIFY_COMMAND: { type: verbatim, help: 'A shell command that gets each notification as JSON on stdin.' },
  NOTIFY_WEBHOOK_URL: { type: url('https', 'http'), help: 'An address that gets each notification in a POST that Slack accepts.' },
  DIGEST_AT: { type: types.timeOfDay, help: 'A local time, such as `08:00`, at which the digest of all instances is sent as one notification.' },
} satisfies Record<string, Option>;

// biome-ignore format: a table reads best with one row a line
export const POLICY_OPTIONS = {
  BASE_BRANCH: { type: types.branch, otherwise: "the repository's default branch", help: 'The branch that work starts from and pull requests aim at.' },
  SETUP_COMMAND: { type: verbatim, help: 'A shell command that readies a new checkout for work and for the tests, such as `npm ci`.' },
  COPY_FILES: { type: list, default: '', help: 'Globs for ignored files of the workdir that each task gets a copy of, such as `.env.local`.' },
  TEST_COMMAND: { type: verbatim, help: 'A shell command that must pass before work is delivered.' },
  MAINTENANCE_TEST_COMMAND: { type: verbatim, help: "A shell command that must pass after a pull request's branch is synced." },
  ALLOW_FILES: { type: list, default: '', help: 'Files that may be committed although they look secret, are huge or link outside: a comma list of `.gitignore` patterns.' },
  COMMIT_GUIDANCE: { type: types.guidance, help: 'What the agent is told about commit messages.' },
  PR_TITLE_GUIDANCE: { type: types.guidance, help: "What the agent is told about a pull request's title." },
  PR_BODY_GUIDANCE: { type: types.guidance, help: "What the agent is told about a pull request's body." },
  PROMPT_APPEND_TEXT: { type: types.guidance, help: "The project's own rules, added to every prompt." },
  PROMPT_APPEND_FILE: { type: path, help: 'A file of longer rules, added to every prompt. A relative path starts at the workdir. Work is held while it cannot be read.' },
  DEPENDENCY_DONE_LABELS: { type: list, default: 'ai-review,ai-done,done', help: 'Labels that make an issue count as done for those that depend on it.' },
  DEPENDENCY_CLOSED_IS_DONE: { type: flag, default: 'true', help: 'Whether a closed issue counts as done.' },
  DEPENDENCY_PR_MERGED_IS_DONE: { type: flag, default: 'true', help: 'Whether a merged pull request counts as done.' },
  FIX_FAILING_CHECKS: { type: flag, default: 'true', help: "Whether a pull request's failing checks start a run to fix them." },
  FIX_CONFLICTS: { type: flag, default: 'true', help: 'Whether conflicts with the base start a run to resolve them. With `false` they are only shown.' },
  MERGE_METHOD: { type: oneOf(MERGE_METHODS), otherwise: 'the first that the repository allows', help: 'How `ccloop merge` merges: `merge`, `squash` or `rebase`.' },
} satisfies Record<string, Option>;

type Options = typeof MACHINE_OPTIONS & typeof POLICY_OPTIONS;
export type OptionName = keyof Options;
export const OPTIONS: Readonly<Record<string, Option>> = { ...MACHINE_OPTIONS, ...POLICY_OPTIONS };

const ALIASES = new Map(Object.entries(OPTIONS).map(([name, { alias }]) => [alias, name]));

export function optionName(key: string): string {
  const name = key.toUpperCase();
  return ALIASES.get(name) ?? name;
}

/** What the files say, with the table's own defaults. */
export type OptionValues = {
  readonly [Name in OptionName]:
    | NonNullable<ReturnType<Options[Name]['type']>>
    | (Options[Name] extends { default: string } | { required: true } ? never : undefined);
};
