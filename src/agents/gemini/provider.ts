import type { Provider } from '../provider.ts';

const KEY = 'GEMINI_API_KEY';
const GATEWAY_URL = 'GOOGLE_GEMINI_BASE_URL';

export const google: Provider = {
  name: 'google',
  variablePattern: /^GEMINI_/i,
  keys: [KEY],
  payingKeys: [KEY],
  loginTokens: [],
  accountKeyVariable: KEY,
  keyFirst: { GEMINI_CLI_AUTH_OVERRIDE: 'gemini-api-key' },
  gatewayTokenVariable: KEY,
  gatewayUrlVariable: GATEWAY_URL,
  ownAddress: /^https:\/\/generativelanguage\.googleapis\.com(?:\/|$)/i,
  ownKey: /^AIza/,
  route: ({ gateway }) => gateway(GATEWAY_URL, [KEY], ['GEMINI_CLI_CUSTOM_HEADERS']),
};
