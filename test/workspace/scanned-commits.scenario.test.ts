import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMIT, inReview } from '../support/in-review.ts';
import { scenario } from '../support/scenario.ts';

const KEY = `ghp_${'k'.repeat(36)}`;
const PASSWORD = 'DB_PASSWORD=hunter2';
const LINES = Array.from({ length: 20 }, (_, at) => `line ${at}\n`).join('');

test('scratch files that the agent commits are in no pushed commit', async () => {
  const world = await scenario();
  const scratch = 'ln -s /opt/modules node_modules && head -c 11000000 /dev/zero > dump.bin && git add -A';
  const app = world.instance({
    script: [
      {
        steps: [
          { commit: '.env', content: PASSWORD, message: 'Only a secret' },
          { commit: 'README.md', content: `${KEY}\n`, message: 'Try a key' },
          { commit: 'pay.js', content: `sk_live_${'a1B2'.repeat(6)}\n` },
          { shell: `echo more >> README.md && git mv fixture.pem moved.pem && ${scratch}` },
          { commit: 'a.txt', message: `Add a, with ${KEY}` },
        ],
      },
    ],
    files: { 'fixture.pem': `-----BEGIN PRIVATE KEY-----\n${'A'.repeat(64)}\n` },
  });
  const issue = app.queue();

  await app.pass();

  expect(issue.state).toBe('ai-review');
  expect(app.git('log', '--format=%s', '--name-status', 'main..origin/ai/issue-1').split(/\n+/)).toEqual([
    'Add a, with [redacted]',
    'A\ta.txt',
    'R100\tfixture.pem\tmoved.pem',
  ]);
  const [backup] = (await world.succeed('backups', 'list', '--json')).json;
  expect(backup.files).toEqual(['.env', 'README.md', 'dump.bin', 'node_modules', 'pay.js']);
  expect(issue.lastComment.body).toMatch(new RegExp(`Taken out of the commits.*\`.env\`.*${backup.id}`));
  expect(app.git('status', '--porcelain')).toBe('');
});

test('a dummy token may move and a key file may be named, but a file that grows huge goes back', async () => {
  const world = await scenario({ env: { GOOGLE_APPLICATION_CREDENTIALS: 'service-account.json' } });
  const steps = [
    { shell: 'git mv old.js new.js && echo more >> new.js && git commit -qam Move' },
    { commit: '.gitignore', content: 'service-account.json\n' },
    { commit: 'dump.sql', content: 'small' },
    { shell: 'head -c 11000000 /dev/zero >> dump.sql && git commit -qam Grow' },
  ];
  const app = world.instance({ script: [{ steps }], files: { 'old.js': `${KEY}\n${LINES}` } });
  app.queue();

  await app.pass();

  expect(app.repo.files('ai/issue-1')).toEqual(['.gitignore', 'README.md', 'dump.sql', 'new.js']);
  expect(app.repo.file('ai/issue-1', 'dump.sql')).toBe('small');
});

test.for([
  ['committed', 'git merge -q --no-edit origin/main', true],
  [
    'given a scratch file',
    `git merge -q --no-commit origin/main; echo ${PASSWORD} > .env; git add -A; git commit -qm M`,
    true,
  ],
  ['left unfinished', 'git merge -q --no-commit origin/main', true],
  [
    'given a new secret',
    `git merge -q --no-commit origin/main; echo ghp_${'n'.repeat(36)} >> t.js; git commit -qam M`,
    false,
  ],
])('a merge of the base that is %s undoes nothing on either side', async ([, merge, staysMerge]) => {
  const world = await scenario();
  const app = world.instance({
    script: [
      { nth: 1, steps: [{ commit: 't.js', content: `${LINES}agent\n` }, ...COMMIT.steps] },
      { steps: [{ shell: merge }] },
    ],
    files: { 't.js': LINES },
  });
  const issue = app.queue();
  await app.pass();
  app.repo.commit('main', { 't.js': `a fix\n${KEY}\n${LINES}`, '.env.test': 'TOKEN=of-the-base\n' });
  issue.comment('Please merge main');

  await app.pass();
  app.repo.pulls[0].merge();

  expect(app.repo.git('log', '--merges', '--format=%h', 'ai/issue-1') !== '').toBe(staysMerge);
  expect(app.repo.file('main', 't.js')).toBe(`a fix\n${KEY}\n${LINES}agent\n`);
  expect(app.repo.files('main')).toContain('.env.test');
});

test('placeholders pass, a moved file is never only deleted, and an ignored file is backed up before the tests', async () => {
  const world = await scenario({ env: { TOKENIZER_NAME: 'bert-base-uncased' } });
  const examples = `ghp_${'x'.repeat(36)} xoxb-1234567890-your-bot-token bert-base-uncased
-----BEGIN PRIVATE KEY-----\nYOUR_KEY_HERE\n-----END PRIVATE KEY-----\n`;
  const steps = [
    { commit: 'SETUP.md', content: KEY },
    { commit: 'SETUP.md', content: examples },
    { shell: `mkdir web && git mv .env.ci web/ && echo B=2 >> web/.env.ci && git mv old.js new.js` },
    { shell: `echo ${KEY} >> new.js && echo ${PASSWORD} > .env.mine && git add -f .env.mine && git commit -qam Move` },
    { shell: 'mv .env.test web/' },
  ];
  const files = {
    '.env.ci': `${LINES}ci`,
    '.env.test': 'TOKEN=of-the-base',
    'old.js': LINES.toUpperCase(),
    '.gitignore': '*.mine',
  };
  const app = world.instance({ script: [{ steps }], files, settings: { TEST_COMMAND: 'test ! -e .env.mine' } });
  const issue = app.queue();

  await app.pass();

  expect(app.repo.files('ai/issue-1').join(' ')).toBe('.gitignore README.md SETUP.md new.js web/.env.ci web/.env.test');
  expect(['SETUP.md', 'new.js'].map((path) => app.repo.file('ai/issue-1', path))).toEqual([examples, files['old.js']]);
  expect(issue.state).toBe('ai-review');
  expect(issue.lastComment.body).toContain('setup: `.env.mine`, `new.js`. Backup');
});

test('a key is not taken for the fixture that begins as it does', async () => {
  const world = await scenario();
  const key = (letter) => `-----BEGIN OPENSSH PRIVATE KEY-----\n${'b'.repeat(70)}\n${letter.repeat(70)}\n`;
  const steps = [
    { commit: 'deploy_key', content: key('R') },
    { commit: 'copy', content: `${key('F')}# a\n` },
  ];
  const app = world.instance({ script: [{ steps }], files: { fixture: key('F') } });
  app.queue();

  await app.pass();

  expect(app.repo.files('ai/issue-1')).toEqual(['README.md', 'copy', 'fixture']);
});

test('a file that was taken out of a paused run is named to the agent, and in the pull request', async () => {
  const { app } = await inReview([
    { nth: 1, steps: [{ commit: '.env.test', content: PASSWORD }, { commit: 'a.txt' }, { end: 'max-turns' }] },
    COMMIT,
  ]);

  await app.pass();

  for (const text of [app.agent.calls()[1].prompt, app.repo.pulls[0].body])
    expect(text).toMatch(/Taken out.*\.env\.test/);
});

test('ALLOW_FILES on the default branch lets files through, but never a secret of ccloop’s own', async () => {
  const own = 'the-deploy-password-4711';
  const world = await scenario({ env: { DEPLOY_PASSWORD: own } });
  const huge = 'head -c 11000000 /dev/zero';
  const steps = [
    { commit: '.ccloop-policy.env', content: 'ALLOW_FILES=*\n' },
    { commit: '.env.staging', content: 'API_URL=https://staging.example.com\n' },
    { commit: '.env.ci', content: 'PORT=1\n' },
    { commit: '.env.ci', content: `PORT=1\n${PASSWORD}` },
    { shell: `mkdir fixtures; cd fixtures; echo ${KEY} > id_rsa; echo ${own} > own; ${huge} > big; ln -s /opt link` },
    { shell: `(${huge}; echo ${own}) > fixtures/big-own; git add -A; git commit -qm Fixtures` },
    { shell: `echo more >> README.md; echo ${PASSWORD} > fixtures/.env` },
  ];
  const app = world.instance({ script: [{ steps }], policy: { ALLOW_FILES: 'docs/*.pem, fixtures/' } });
  const issue = app.queue();

  await app.pass();

  expect(app.repo.files('ai/issue-1').filter((path) => /^\.env|^fixtures/.test(path))).toEqual([
    '.env.ci',
    '.env.staging',
    ...['.env', 'big', 'id_rsa', 'link'].map((name) => `fixtures/${name}`),
  ]);
  expect(app.repo.file('ai/issue-1', '.env.ci')).toBe('PORT=1\n');
  expect(issue.lastComment.body).toMatch(/`.env.ci`, `fixtures\/big-own`, `fixtures\/own`.*`ALLOW_FILES`/s);
});

test('a secret in UTF-16 is found, with or without a byte order mark, unless the file had it before', async () => {
  const world = await scenario();
  const wide = (text) => Buffer.from(text, 'utf16le');
  const other = `ghp_${'m'.repeat(36)}`;
  const written = {
    'marked.ps1': wide(`\ufeff$key = "${KEY}"\r\n`),
    'big-endian.txt': wide(`密钥${KEY}`).swap16(),
    'appended.log': Buffer.concat([Buffer.from('first line\n'), wide(`${KEY}\r\n`)]),
    'allowed.bin': Buffer.concat([Buffer.alloc(11_000_000), wide(world.github.token)]),
    'fixture.txt': wide(`\ufeff${other}\r\nmore\r\n`),
    'plain.txt': wide('\ufeffNothing to hide\r\n'),
  };
  mkdirSync(join(world.shared, 'files'));
  for (const [name, bytes] of Object.entries(written)) writeFileSync(join(world.shared, 'files', name), bytes);
  const app = world.instance({
    script: [{ steps: [{ shell: 'cp "$SHARED"/files/* . && git add -A && git commit -qm Add' }] }],
    files: { 'fixture.txt': wide(`\ufeff${other}\r\n`) },
    policy: { ALLOW_FILES: 'allowed.bin' },
  });
  app.queue();

  await app.pass();

  expect(app.git('diff', '--name-only', 'main', 'origin/ai/issue-1').split('\n')).toEqual(['fixture.txt', 'plain.txt']);
});
