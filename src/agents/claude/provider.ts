import type { ModelRoute, Provider, RouteSources } from '../provider.ts';

const KEYS = ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY'];
const GATEWAY_URL = 'ANTHROPIC_BASE_URL';
const HEADERS = ['ANTHROPIC_CUSTOM_HEADERS'];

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

export const anthropic: Provider = {
  name: 'anthropic',
  variablePattern: /^(?:ANTHROPIC|CLAUDE_CODE)_/i,
  keys: KEYS,
  payingKeys: KEYS,
  loginTokens: ['CLAUDE_CODE_OAUTH_TOKEN'],
  accountKeyVariable: 'ANTHROPIC_API_KEY',
  gatewayTokenVariable: undefined,
  gatewayUrlVariable: GATEWAY_URL,
  ownAddress: /^https:\/\/api\.anthropic\.com(?:\/|$)/i,
  ownKey: /^sk-ant-/,
  route,
};

function route({ env, gateway, inFile, inShell }: RouteSources): ModelRoute {
  const cloud = CLOUDS.find(({ on }) => /^(?:1|true|yes|on)$/i.test(env[on] ?? ''));
  if (!cloud) return gateway(GATEWAY_URL, KEYS, HEADERS);
  const { token, variables } = gateway(cloud.url, ['ANTHROPIC_AUTH_TOKEN'], HEADERS);
  if (token) return { token, variables };
  const own = [...inFile([...cloud.tokens, ...cloud.accountKeys]), ...inShell(cloud.tokens)];
  return { token: own[0], variables: [...variables, ...own] };
}
