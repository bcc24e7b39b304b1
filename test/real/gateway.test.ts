// What the real agent programs send to a gateway, on a machine that also has a stored login and other keys.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scenario } from '../support/scenario.ts';
import { modelServer, realClaude, realCodex } from './support/agents.ts';

const OWN = 'made-up-gateway-token';
const ANSWER = [{ text: 'Nothing to do.' }];

test.for([
  ['claude', 'a token in .env', (url) => ({ written: { ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: OWN } }), OWN],
  ['claude', 'a key in .env', (url) => ({ written: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: OWN } }), OWN],
  ['claude', 'a token in the shell', (url) => ({ shell: { ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: OWN } }), OWN],
  ['claude', 'no token', (url) => ({ written: { ANTHROPIC_BASE_URL: url } }), 'made-up-login'],
  ['codex', 'a key in .env', (url) => ({ written: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: OWN } }), OWN],
])('%s, with %s, sends the gateway one credential and nobody else any', async ([kind, , variablesFor, expected]) => {
  const world = await scenario();
  const [gateway, elsewhere] = [await modelServer(ANSWER), await modelServer(ANSWER)];
  const real = { claude: realClaude, codex: realCodex }[kind](join(world.home, `.${kind}`), elsewhere.url);
  const others = { ANTHROPIC_AUTH_TOKEN: 'other-token', ANTHROPIC_API_KEY: 'other-key', CODEX_API_KEY: 'other-key' };
  const { shell, written } = variablesFor(gateway.url);
  Object.assign(world.env, real.env, others, shell);
  // A setup that sees one of them fails, and then no request is made.
  const SETUP_COMMAND = `! env | grep -e ${OWN} -e other-token -e other-key`;
  const app = world.instance({ settings: { CLAUDE_CMD: real.command, AGENT_KIND: kind, SETUP_COMMAND, ...written } });
  app.queue();

  await app.pass();

  const sent = gateway.requests.flatMap(({ headers }) => [
    headers.authorization?.replace('Bearer ', ''),
    headers['x-api-key'],
  ]);
  expect(new Set(sent.filter(Boolean))).toEqual(new Set([expected]));
  expect(elsewhere.requests).toEqual([]);
});
