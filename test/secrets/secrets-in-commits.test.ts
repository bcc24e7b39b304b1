import { expect, test } from 'vitest';
import { hideSecrets, secretsIn, secretValues } from '../../src/secrets/secrets.ts';

// Put together here, so that no scanner takes this file for a leak.
const token = (prefix, length = 36, letters = 'Ab3') => prefix + letters.repeat(length).slice(0, length);
const hex = (prefix, length) => token(prefix, length, 'c4f');
const armour = (end) => `-----${end} RSA PRIVATE KEY-----`;
const JWT = `${token('eyJ')}.${token('eyJ')}.${token('a-b_')}`;

test.each([
  token('ghp_'),
  `${token('ghs_', 7, '123')}_${JWT}`,
  `${token('github_pat_', 22)}${token('_', 59)}`,
  `${token('glpat-', 27)}.01.${token('', 9)}`,
  `${token('sk-ant-api03-', 60)}-${token('_')}`,
  token('sk-proj-', 150),
  token('sk-', 48),
  token('sk_live_', 99),
  token('rk_live_', 24),
  token('whsec_', 32),
  token('npm_'),
  token('hf_', 34),
  token('pypi-AgE', 150),
  token('dckr_pat_', 27),
  token('xoxb-1234-5678-', 24),
  token('xapp-1-A12-345-', 64),
  token('AKIA', 16, 'Q7'),
  token('ASIA', 16, 'Q7'),
  token('LTAI', 20),
  token('AIza', 35),
  token('GOCSPX-', 28),
  token('ya29.', 120),
  token('hvs.', 90),
  `${token('SG.', 22)}${token('.', 43)}`,
  token('123456789:AA', 33),
  hex('dop_v1_', 64),
  hex('shpat_', 32),
  hex('rubygems_', 48),
  token('AGE-SECRET-KEY-1', 58, 'Q7'),
  `${armour('BEGIN')}\n${token('', 64)}\nQQ==\n${armour('END')}`,
  `${armour('BEGIN')}\\n" +\n  "${token('', 64)}\\n" +\n  "${armour('END')}`,
])('%j is found whole in a commit, and hidden whole in a comment', (secret) => {
  expect(secretsIn(`send("${secret}");`, [])).toEqual([secret]);
  expect(hideSecrets(`It was ${secret}. Sorry.`, [])).toBe('It was [redacted]. Sorry.');
});

test.each([
  ['https://hooks.slack.com/services/', token('T12/B34/', 24), ''],
  ['https://discord.com/api/webhooks/', token('1234567/', 68), ''],
  ['postgres://', token('app:', 12), '@db.acme.io/shop'],
  ['AccountName=a;AccountKey=', `${token('', 86)}==`, ';'],
  ['"one\\n', token('ghp_'), '"'],
  ['next=a%3D', token('ghp_'), ''],
])('after %j, the secret is found and hidden', (before, secret, after) => {
  expect(secretsIn(before + secret + after, [])).toEqual([secret]);
  expect(hideSecrets(before + secret + after, [])).not.toContain(secret.slice(-10));
});

test.each([
  token('ghp_', 36, 'x'),
  token('sk_live_', 24, 'X'),
  token('sk_test_', 24),
  token('pk_live_', 24),
  `AKIA${'IOSFODNN7'}EXAMPLE`,
  'xoxb-1234567890-your-bot-token sk-ant-api03-your-key-goes-here sk-ant-made-up-for-this-test',
  `${armour('BEGIN')}\nYOUR_KEY_HERE\n${armour('END')}`,
  `if (pem.startsWith('${armour('BEGIN')}')) return;`,
  JWT,
  'redis://cache:6379 postgres://app:password@db.acme.io https://ann:hunter2@acme.io',
  `postgres://${token('app:', 12)}@localhost/shop mysql://${token('app:', 12)}@db:3306`,
  'curl -H "Authorization: Bearer abcdefgh12345678" with password: "hunter2"',
  'const github_pat_environment_variable_name = npm_config_registry;',
])('%j may be committed', (text) => expect(secretsIn(text, [])).toEqual([]));

test('the values of secret variables are found, but not paths, settings or short words', () => {
  const env = {
    DEPLOY_PAT: 'plain-made-up-words',
    DB_PASSWORD: 'postgres',
    TOKENIZER_NAME: 'bert-base-uncased',
    TOKEN_FILE: '/run/secrets/token',
    GOOGLE_APPLICATION_CREDENTIALS: 'config/account.json',
    GIT_CONFIG_KEY_0: 'safe.directory',
  };
  expect(secretsIn(Object.values(env).join('\n'), secretValues(env))).toEqual([env.DEPLOY_PAT]);
});

test('a file that is one run of ten megabytes is scanned', () => {
  expect(secretsIn(token('ghp_', 10_000_000, 'k'), [])).toHaveLength(1);
});
