import type { Provider } from '../provider.ts';

const KEY = 'OPENCODE_API_KEY';
/** Its whole settings, with any keys in them. */
export const SETTINGS_VARIABLE = 'OPENCODE_CONFIG_CONTENT';
/** Takes the place of its stored logins. */
export const LOGINS_VARIABLE = 'OPENCODE_AUTH_CONTENT';

const NOTHING = /(?!)/;

/** It calls whichever provider its settings name, and reads each one's key under that provider's own name. */
export const anyProvider: Provider = {
  name: 'opencode',
  variablePattern: /^OPENCODE_/i,
  keys: [KEY, SETTINGS_VARIABLE],
  payingKeys: [KEY],
  loginTokens: [LOGINS_VARIABLE],
  accountKeyVariable: undefined,
  keyFirst: { [LOGINS_VARIABLE]: '{}' },
  gatewayTokenVariable: undefined,
  gatewayUrlVariable: undefined,
  ownAddress: NOTHING,
  ownKey: NOTHING,
  route: ({ inFile, inShell }) => ({ variables: [...inFile([SETTINGS_VARIABLE]), ...inShell([SETTINGS_VARIABLE])] }),
};
