import type { Provider } from '../provider.ts';

const KEY = 'CODEX_API_KEY';
const KEYS = [KEY, 'OPENAI_API_KEY'];
export const GATEWAY_URL = 'OPENAI_BASE_URL';

export const openai: Provider = {
  name: 'openai',
  variablePattern: /^(?:OPENAI|CODEX)_/i,
  keys: KEYS,
  // Codex pays by OPENAI_API_KEY only where ccloop hands it over as a gateway's token.
  payingKeys: [KEY],
  loginTokens: [],
  accountKeyVariable: KEY,
  gatewayTokenVariable: KEY,
  gatewayUrlVariable: GATEWAY_URL,
  ownAddress: /^https:\/\/api\.openai\.com(?:\/|$)/i,
  ownKey: /^sk-(?:proj|svcacct)-/,
  route: ({ gateway }) => gateway(GATEWAY_URL, KEYS),
};
