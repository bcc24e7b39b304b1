// Which credentials belong to the address that an agent sends its requests to.
import type { Environment } from '../processes/spawn.ts';
import type { AgentKind } from '../workflow/agent-result.ts';

/** Names of variables, never values. */
export interface ModelRoute {
  /** Holds the gateway's or the cloud's own credential, which replaces every other login. */
  token?: string;
  /** What the agent needs for this route, secret or not. */
  variables: string[];
}

export type Maker = 'claude' | 'codex';
export type ModelRoutes = Record<Maker, ModelRoute>;

/** The variables that each maker's program pays by. A gateway gets the first that it has. */
export const KEYS: Record<Maker, string[]> = {
  claude: ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY'],
  codex: ['CODEX_API_KEY', 'OPENAI_API_KEY'],
};
/** A subscription's login, held in a variable. */
export const LOGIN_TOKEN = 'CLAUDE_CODE_OAUTH_TOKEN';

/** Each switch sends Claude Code to a cloud. `tokens` open only its models, and `accountKeys` much more. */
const CLOUDS = [
  {
    on: 'CLAUDE_CODE_USE_BEDROCK',
    url: 'ANTHROPIC_BEDROCK_BASE_URL',
    tokens: ['AWS_BEARER_TOKEN_BEDROCK'],
    accountKeys: ['AWS_SECRET_ACCESS_KEY', 'AWS_ACCESS_KEY_ID', 'AWS_SESSION_TOKEN'],
  },
  { on: 'CLAUDE_CODE_USE_VERTEX', url: 'ANTHROPIC_VERTEX_BASE_URL', tokens: [], accountKeys: [] },
  {
    on: 'CLAUDE_CODE_USE_FOUNDRY',
    url: 'ANTHROPIC_FOUNDRY_BASE_URL',
    tokens: ['ANTHROPIC_FOUNDRY_API_KEY', 'ANTHROPIC_FOUNDRY_AUTH_TOKEN'],
    accountKeys: [],
  },
];

const PROVIDERS_ADDRESS = /^https:\/\/api\.(?:anthropic|openai)\.com(?:\/|$)/i;
const PROVIDERS_KEY = /^sk-(?:ant|proj|svcacct)-/;

/** A plain command may wrap either program. */
export function makersOf(kind: AgentKind): Maker[] {
  return kind === 'command' ? ['claude', 'codex'] : [kind];
}

/** `written` is what `.env` sets over the shell. `taken` names the accounts' keys, which are theirs alone. */
export function modelRoutes(shell: Environment, written: Environment = {}, taken: readonly string[] = []): ModelRoutes {
  const env = { ...shell, ...written };
  const inFile = (names: string[]) => names.filter((name) => written[name] && !taken.includes(name));
  const inShell = (names: string[]) =>
    names.filter((name) => shell[name] && !(name in written || taken.includes(name)));

  /** A token in the shell is meant for the address in the shell. */
  function gateway(url: string, keys: string[], headers: string[] = []): ModelRoute {
    const address = env[url];
    if (!address || PROVIDERS_ADDRESS.test(address)) return { variables: inFile(headers) };
    const isShells = address.replace(/\/$/, '') === shell[url]?.replace(/\/$/, '');
    const isProviders = (name: string) => PROVIDERS_KEY.test(env[name] ?? '');
    const [token] = [
      ...inFile(keys).filter((name) => url in written || !isProviders(name)),
      ...inShell(isShells ? keys : []).filter((name) => !isProviders(name)),
    ];
    return {
      token,
      variables: [url, ...(token ? [token] : []), ...inFile(headers), ...inShell(isShells ? headers : [])],
    };
  }

  function claude(): ModelRoute {
    const cloud = CLOUDS.find(({ on }) => /^(?:1|true|yes|on)$/i.test(env[on] ?? ''));
    if (!cloud) return gateway('ANTHROPIC_BASE_URL', KEYS.claude, ['ANTHROPIC_CUSTOM_HEADERS']);
    const { token, variables } = gateway(cloud.url, ['ANTHROPIC_AUTH_TOKEN'], ['ANTHROPIC_CUSTOM_HEADERS']);
    if (token) return { token, variables };
    const own = [...inFile([...cloud.tokens, ...cloud.accountKeys]), ...inShell(cloud.tokens)];
    return { token: own[0], variables: [...variables, ...own] };
  }

  return { claude: claude(), codex: gateway('OPENAI_BASE_URL', KEYS.codex) };
}
