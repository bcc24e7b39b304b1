import { describe, expect, test } from 'vitest';
import { agentEnvironment, withoutCredentials } from '../../src/agents/environment.ts';

describe('the environment', () => {
  const inherited = { USER: 'me', ANTHROPIC_BASE_URL: 'http://gateway.invalid' };
  const env = {
    ...inherited,
    GH_TOKEN: 'made-up-github-token',
    COPY_OF_IT: 'made-up-github-token',
    ANTHROPIC_API_KEY: 'made-up-inherited-key',
    CLAUDE_CODE_OAUTH_TOKEN: 'made-up-login',
    CODEX_API_KEY: 'made-up-codex-key',
  };
  const access = { kind: 'claude', account: 'a', pass: [] };

  test('loses every credential and nothing else', () => {
    expect(withoutCredentials(env, [])).toEqual(inherited);
    expect(agentEnvironment(env, access)).toEqual({ ...inherited, CLAUDE_ACCOUNT: 'a' });
  });

  test('keeps what the user passes on', () => {
    expect(agentEnvironment(env, { ...access, pass: ['ANTHROPIC_API_KEY'] }).ANTHROPIC_API_KEY).toBe(
      'made-up-inherited-key',
    );
  });

  test.each([
    ['claude', 'CLAUDE_CONFIG_DIR', 'ANTHROPIC_API_KEY'],
    ['codex', 'CODEX_HOME', 'CODEX_API_KEY'],
  ])('gives %s the login of its own account only', (kind, dirName, keyName) => {
    const account = { ...access, kind, configDir: '/a', apiKeyEnv: 'KEY_A', withhold: ['KEY_B'] };
    expect(agentEnvironment({ ...env, KEY_A: 'a-key', KEY_B: 'b-key' }, account)).toEqual({
      ...inherited,
      CLAUDE_ACCOUNT: 'a',
      [dirName]: '/a',
      [keyName]: 'a-key',
    });
  });

  test('refuses to charge another login when the account’s key is missing', () => {
    expect(() => agentEnvironment(env, { ...access, apiKeyEnv: 'KEY_A' })).toThrow(/KEY_A, which is not set/);
  });
});
