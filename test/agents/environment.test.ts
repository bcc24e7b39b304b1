import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { agentEnvironment, withoutCredentials } from '../../src/agents/environment.ts';
import { parseSettings } from '../../src/config/settings.ts';
import { builtEnv, scratch } from '../support/scratch.ts';

describe('the environment', () => {
  const inherited = { USER: 'me', EDITOR: 'vi' };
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

  test.each([
    ['gemini', { GEMINI_CLI_HOME: '/a', GEMINI_API_KEY: 'a-key', GEMINI_CLI_AUTH_OVERRIDE: 'gemini-api-key' }],
    ['opencode', { XDG_DATA_HOME: '/a', KEY_A: 'a-key', OPENCODE_AUTH_CONTENT: '{}' }],
  ])('makes %s pay by its account’s key, and not by a stored login', (kind, login) => {
    const account = { ...access, kind, configDir: '/a', apiKeyEnv: 'KEY_A' };
    expect(agentEnvironment({ ...env, KEY_A: 'a-key' }, account)).toEqual({
      ...inherited,
      CLAUDE_ACCOUNT: 'a',
      ...login,
    });
  });

  test('gives each agent its own gateway and settings, and nobody else’s', () => {
    const own = {
      claude: { ANTHROPIC_BASE_URL: 'https://a.invalid', ANTHROPIC_AUTH_TOKEN: 'a' },
      codex: { OPENAI_BASE_URL: 'https://b.invalid', CODEX_API_KEY: 'b' },
      gemini: { GOOGLE_GEMINI_BASE_URL: 'https://c.invalid', GEMINI_API_KEY: 'c' },
      opencode: { OPENCODE_CONFIG_CONTENT: '{}' },
    };
    const all = Object.assign({ OPENCODE_API_KEY: 'd', OPENCODE_AUTH_CONTENT: '{}' }, ...Object.values(own));
    for (const [kind, variables] of Object.entries(own)) {
      const given = Object.keys(agentEnvironment(all, { ...access, kind })).filter((name) => name in all);
      expect(given.sort()).toEqual(Object.keys(variables).sort());
    }
    expect(withoutCredentials(all, [])).not.toHaveProperty('OPENCODE_CONFIG_CONTENT');
  });

  test('refuses to charge another login when the account’s key is missing', () => {
    expect(() => agentEnvironment(env, { ...access, apiKeyEnv: 'KEY_A' })).toThrow(/KEY_A, which is not set/);
  });
});

test('a name that looks secret is withheld unless it is named', () => {
  const names =
    `AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID AWS_SESSION_TOKEN NPM_TOKEN npm_token AZURE_DEVOPS_EXT_PAT DB_PASS
    MYSQL_PWD PGPASSWORD SSHPASS GPG_PASSPHRASE MAPS_APIKEY API_KEY_PROD STRIPE_KEY_2 API_TOKENS NPM_AUTH SENTRY_DSN
    SLACK_WEBHOOK_URL DISCORD_WEBHOOK npm_config__auth npm_config_//registry.invalid/:_authToken DOCKER_AUTH_CONFIG
    ORG_GRADLE_PROJECT_signingKey TF_TOKEN_app_terraform_io SECRET_KEY_BASE BW_SESSION`.split(/\s+/);
  const env = Object.fromEntries(names.map((name) => [name, 'made-up']));
  expect(withoutCredentials(env, [])).toEqual({});
  expect(withoutCredentials(env, names)).toEqual(env);
  expect(Object.keys(withoutCredentials(env, [names[0]]))).toEqual(['AWS_SECRET_ACCESS_KEY', 'AWS_ACCESS_KEY_ID']);
});

test('a value that looks secret is withheld under any name', () => {
  const env = {
    DB_PASSWORD: '123456',
    DATABASE_URL: 'postgres://app:pw@localhost/shop',
    REDIS_URL: 'redis://:pw@localhost',
    REMOTE: `https://ghp_${'Ab3'.repeat(12)}@github.invalid`,
    DB: 'Server=db;User Id=sa;Password=Str0ng!pw;',
    MAVEN_OPTS: '-Xmx1g -Ddb.password=hunter22',
    OTEL_EXPORTER_OTLP_HEADERS: 'Authorization=Bearer%20made-up',
    EXTRA_HEADERS: 'X-Team: a\nX-Api-Key: made-up-words',
    MY_TOKEN: 'plain-made-up-words',
    ARGS: '--as plain-made-up-words',
  };
  expect(withoutCredentials(env, [])).toEqual({});
});

test('harmless variables and proxies pass', () => {
  const env = {
    MAX_THINKING_TOKENS: '8000',
    CLAUDE_CODE_MAX_OUTPUT_TOKENS: '32000',
    CLAUDE_CODE_API_KEY_HELPER_TTL_MS: '60000',
    CLAUDE_CODE_SKIP_BEDROCK_AUTH: '1',
    TOKENIZERS_PARALLELISM: 'false',
    TIKTOKEN_CACHE_DIR: '/var/cache/tiktoken',
    GIT_AUTHOR_NAME: 'Pat Key',
    GIT_ASKPASS: '/usr/bin/ask',
    PWD: '/srv/app',
    OLDPWD: '/srv',
    XAUTHORITY: '/run/x',
    SSH_AUTH_SOCK: '/run/agent',
    AUTH_PROVIDER: 'github',
    PYTHON_KEYRING_BACKEND: 'keyring.backends.null.Keyring',
    GOOGLE_APPLICATION_CREDENTIALS: '/srv/account.json',
    STRIPE_PUBLISHABLE_KEY: 'pk_live_made_up',
    DATABASE_URL: 'postgres://app@localhost:5432/shop',
    NODE_OPTIONS: '--max-old-space-size=4096',
    https_proxy: 'http://ann:hunter2@proxy.invalid:3128',
  };
  expect(withoutCredentials(env, [])).toEqual(env);
});

test('git keeps its other settings when one holds a credential', () => {
  const settings = [
    ['http.extraHeader', 'AUTHORIZATION: basic bWFkZS11cA=='],
    ['user.name', 'Ann'],
    ['url.https://ann:hunter2@git.invalid/.insteadOf', 'https://git.invalid/'],
    ['credential.helper', ''],
  ];
  const home = scratch();
  const env = builtEnv(home, { GIT_CONFIG_COUNT: '4' });
  for (const [n, [key, value]] of settings.entries()) {
    Object.assign(env, { [`GIT_CONFIG_KEY_${n}`]: key, [`GIT_CONFIG_VALUE_${n}`]: value });
  }
  const options = { cwd: home, env: withoutCredentials(env, []), encoding: 'utf8' };
  const listed = execFileSync('git', ['config', '--list', '--show-scope'], options);
  expect(listed.match(/(?<=^command\t).*/gm)).toEqual(['user.name=Ann', 'credential.helper=']);
});

describe('a gateway or a cloud', () => {
  const [URL, TOKEN, KEY] = ['ANTHROPIC_BASE_URL', 'ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY'];
  const [A, B] = ['http://a.invalid', 'http://b.invalid'];
  const BEDROCK = { CLAUDE_CODE_USE_BEDROCK: '1' };
  const AWS = { AWS_ACCESS_KEY_ID: 'id', AWS_SECRET_ACCESS_KEY: 'own' };
  const HEADERS = { ANTHROPIC_CUSTOM_HEADERS: 'X-Api-Key: made-up-words' };

  function load(shell, written) {
    const home = scratch();
    const lines = Object.entries({ WORKER_ID: 'a', WORKDIR: home, REPO: 'a/b', ...written }).map((pair) =>
      pair.join('='),
    );
    const { settings, extraEnv, warnings } = parseSettings(home, lines.join('\n'), { HOME: home, ...shell });
    const [env, pass] = [{ ...shell, ...extraEnv }, settings.AGENT_ENV_PASS];
    const commands = withoutCredentials(env, pass);
    const secretsOf = (kind, login) => {
      const given = agentEnvironment(env, { kind, account: 'a', pass, routes: settings.MODEL_ROUTES, ...login });
      return Object.fromEntries(Object.entries(given).filter(([name]) => /_(KEY|TOKEN|ID|HEADERS)$/.test(name)));
    };
    return { secretsOf, commands, warnings };
  }

  test.each([
    ['a token in .env', { [KEY]: 'other' }, { [URL]: A, [TOKEN]: 'own' }, { [TOKEN]: 'own' }],
    ['a key in .env', { [URL]: B, [TOKEN]: 'other', ...HEADERS }, { [URL]: A, [KEY]: 'own' }, { [KEY]: 'own' }],
    ['a token in the shell', { [URL]: A, [TOKEN]: 'own', [KEY]: 'other' }, {}, { [TOKEN]: 'own' }],
    ['a key in the shell', { [URL]: A, [KEY]: 'own', ...HEADERS }, {}, { [KEY]: 'own', ...HEADERS }],
    ['one address in both', { [URL]: A, [TOKEN]: 'own' }, { [URL]: `${A}/` }, { [TOKEN]: 'own' }],
    ['the address in the shell', { [URL]: A }, { [TOKEN]: 'own' }, { [TOKEN]: 'own' }],
    ['another gateway in the shell', { [URL]: B, [TOKEN]: 'other' }, { [URL]: A }, {}],
    ['a key for no gateway in the shell', { [KEY]: 'other' }, { [URL]: A }, {}],
    ['the provider’s key in the shell', { [URL]: A, [KEY]: 'sk-ant-made-up' }, {}, {}],
    ['the provider’s address in .env', { [URL]: A, [TOKEN]: 'other' }, { [URL]: 'https://api.anthropic.com' }, {}],
    ['an emptied address', { [URL]: A, [TOKEN]: 'other' }, { [URL]: '' }, {}],
    ['AWS keys in .env', {}, { ...BEDROCK, ...AWS }, AWS],
    ['AWS keys in the shell', AWS, BEDROCK, {}],
  ])('with %s, gives Claude what is its own, and nobody else', (_, shell, written, expected) => {
    const { secretsOf, commands, warnings } = load(shell, written);
    expect(secretsOf('claude')).toEqual(expected);
    expect(secretsOf('codex')).toEqual({});
    expect(JSON.stringify(commands)).not.toMatch(/own|other|made-up/);
    expect(warnings).toEqual([]);
  });

  test('gets its token in place of an account’s key and of logins that are passed on', () => {
    const shell = { KEY_A: 'other', [KEY]: 'other', CLAUDE_CODE_OAUTH_TOKEN: 'other' };
    const { secretsOf } = load(shell, { [URL]: A, [TOKEN]: 'own', AGENT_ENV_PASS: `${KEY},CLAUDE_CODE_OAUTH_TOKEN` });
    expect(secretsOf('claude', { apiKeyEnv: 'KEY_A' })).toEqual({ [TOKEN]: 'own' });
  });

  test('gives Codex its token under the name that Codex reads', () => {
    const { secretsOf } = load({ CODEX_API_KEY: 'other' }, { OPENAI_BASE_URL: A, OPENAI_API_KEY: 'own' });
    expect(secretsOf('codex')).toEqual({ OPENAI_API_KEY: 'own', CODEX_API_KEY: 'own' });
    expect(secretsOf('claude')).toEqual({});
  });

  test('is the only thing in .env that is withheld without a warning', () => {
    const { warnings } = load({}, { [URL]: A, [TOKEN]: 'own', [KEY]: 'other', NPM_TOKEN: 'other' });
    expect(warnings.map((warning) => /(\w+) looks secret.*AGENT_ENV_PASS/.exec(warning)[1])).toEqual([
      KEY,
      'NPM_TOKEN',
    ]);
  });
});
