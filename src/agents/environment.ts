import type { Environment } from '../processes/spawn.ts';
import type { AgentKind } from '../workflow/ending.ts';

const CREDENTIALS = [
  'GH_TOKEN',
  'GITHUB_TOKEN',
  'GH_ENTERPRISE_TOKEN',
  'GITHUB_ENTERPRISE_TOKEN',
  'GITHUB_PAT',
  'GITHUB_PERSONAL_ACCESS_TOKEN',
  'ANTHROPIC_API_KEY',
  'ANTHROPIC_AUTH_TOKEN',
  'CLAUDE_CODE_OAUTH_TOKEN',
  'CODEX_API_KEY',
  'OPENAI_API_KEY',
];

/** A shorter value, such as "none", is a placeholder that other variables may share by chance. */
const SHORTEST_CREDENTIAL = 12;

export interface AgentAccess {
  kind: AgentKind;
  account: string;
  configDir?: string;
  apiKeyEnv?: string;
  /** Withheld variables to pass on anyway. */
  pass: readonly string[];
  /** More variables to withhold: those that hold the other accounts' keys. */
  withhold?: readonly string[];
}

/** Everything in `env` but credentials, and then the one login that pays for this run. */
export function agentEnvironment(env: Environment, access: AgentAccess): Environment {
  const { kind, account, configDir, apiKeyEnv, pass, withhold = [] } = access;
  const result: Record<string, string | undefined> = {
    // cron sets only LOGNAME, and Claude Code finds its login by USER.
    ...(env.LOGNAME && { USER: env.LOGNAME }),
    ...withoutCredentials(env, pass, apiKeyEnv ? [...withhold, apiKeyEnv] : withhold),
    CLAUDE_ACCOUNT: account,
  };
  if (configDir) result[kind === 'codex' ? 'CODEX_HOME' : 'CLAUDE_CONFIG_DIR'] = configDir;
  if (apiKeyEnv) {
    // Going on without the key would charge whichever login the agent finds.
    if (!env[apiKeyEnv]) {
      throw new Error(`Account ${account} takes its key from ${apiKeyEnv}, which is not set. Set it in .env.`);
    }
    result[{ claude: 'ANTHROPIC_API_KEY', codex: 'CODEX_API_KEY', command: apiKeyEnv }[kind]] = env[apiKeyEnv];
  }
  return result;
}

/** Leaves out GitHub tokens and model credentials, and copies of them under other names. */
export function withoutCredentials(
  env: Environment,
  pass: readonly string[],
  withhold: readonly string[] = [],
): Environment {
  const names = [...CREDENTIALS, ...withhold].filter((name) => !pass.includes(name));
  const values = names.map((name) => env[name] ?? '').filter((value) => value.length >= SHORTEST_CREDENTIAL);
  return Object.fromEntries(
    Object.entries(env).filter(
      ([name, value = '']) => pass.includes(name) || !(names.includes(name) || values.includes(value)),
    ),
  );
}
