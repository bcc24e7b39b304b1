// Files that users write, through the CLI: each is read rightly, or refused by name.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { encoded, SAVED_AS } from '../storage/saved-as.ts';
import { scenario } from '../support/scenario.ts';

const RULE = '不要删除数据库';
const utf16 = SAVED_AS['UTF-16 LE'];

test('work is held before the claim until PROMPT_APPEND_FILE can be read, and doctor fails', async () => {
  const world = await scenario();
  const policy = utf16('PROMPT_APPEND_FILE=规则.md\r\nCOMMIT_GUIDANCE=用中文\r\n');
  const files = { '.ccloop-policy.env': policy, 'pull_request_template.md': encoded('## 改动', 'gbk') };
  const app = world.instance({ files, script: [{ steps: [{ commit: 'a.txt' }] }] });
  const issue = app.queue();

  expect((await app.tick('--dry-run')).stdout).toContain('规则.md does not exist');
  const { json: findings } = await world.ccloop('doctor', '--json');
  expect(findings).toContainEqual(expect.objectContaining({ check: 'prompt file', status: 'fail' }));
  await app.pass();
  app.repo.commit('main', { '规则.md': encoded(RULE, 'gbk') });
  await app.pass();
  expect((await world.succeed('status')).stdout).toMatch(/规则\.md on main is not UTF-8\s+text/);
  expect([issue.state, app.runs, app.agent.calls()]).toEqual(['ai-todo', [], []]);

  app.repo.commit('main', { '规则.md': utf16(`${RULE}\r\n`) });
  await app.pass();
  expect(issue.state).toBe('ai-review');
  const [{ prompt }] = app.agent.calls();
  expect(prompt).toMatch(new RegExp(`Commits: 用中文\\s+${RULE}\\n`));
  expect(prompt).not.toContain('\ufffd');
  expect(app.log).toContain('pull_request_template.md on main is not UTF-8 text');
});

test('add reads a body in UTF-16, and refuses one in GBK or past the limit', async () => {
  const world = await scenario();
  const app = world.instance();
  const add = (file, input = '') => world.ccloop('add', '--title', 'T', '--body-file', file, { input });
  writeFileSync(join(world.home, 'notes.md'), encoded(RULE, 'gbk'));

  expect(await add('notes.md')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('notes.md is not UTF-8'),
  });
  expect(await add('-', Buffer.alloc(2 ** 21, 'a'))).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/over 1 MB.*65536/),
  });
  expect((await add('-', utf16(`${RULE}\r\n二`))).exitCode).toBe(0);
  expect(app.repo.issue(1).body).toContain(`${RULE}\n二`);
});

test('config prints each setting with its source, and no secret', async () => {
  const world = await scenario();
  const secret = 'w4Qz81LmPx07TtVb55Rk';
  const settings = {
    GH_TOKEN: undefined,
    TEST_COMMAND: 'make check',
    NOTIFY_WEBHOOK_URL: `https://chat.example/${secret}1`,
    NOTIFY_COMMAND: `curl -d @- https://chat.example/hook/${secret}2`,
    AGENT_ARGS: `--api-key ${secret}3`,
    AGENT_ENV_PASS: 'DB',
    DB: `${secret}4`,
    ANTHROPIC_API_KEY: `${secret}5`,
    ANTHROPIC_CUSTOM_HEADERS: `X-Gateway-Auth: ${secret}6`,
    ALL_PROXY: `http://me:${secret}7@proxy.example`,
  };
  const app = world.instance({ settings, policy: { TEST_COMMAND: 'make', SETUP_COMMAND: 'npm ci' } });
  app.write('.claude-account', 'work');
  const env = { GITHUB_TOKEN: `${secret}8` };

  const { json, output } = await world.succeed('config', '--json', { env });
  const row = (wanted) => json.settings.find(({ name }) => name === wanted);
  expect(
    ['TEST_COMMAND', 'SETUP_COMMAND', 'MAX_TURNS', 'CLAUDE_ACCOUNT', 'GH_TOKEN', 'BASE_BRANCH'].map(row),
  ).toMatchObject([
    { value: 'make check', source: expect.stringMatching(/\/\.env, line \d+$/) },
    { value: 'npm ci', source: '.ccloop-policy.env (default branch), line 2' },
    { value: 200, source: 'default' },
    { value: ['work'], source: join(app.workdir, '.claude-account') },
    { value: '[redacted]', source: 'the environment' },
    { value: null, source: 'default' },
  ]);
  const { stdout } = await world.succeed('config', 'app', { env });
  expect(stdout).toMatch(/^TEST_COMMAND +\.env, line \d+ +make check$/m);
  expect(output + stdout).not.toContain(secret);
});
