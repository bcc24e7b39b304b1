import { once } from 'node:events';
import { appendFileSync, readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openAccounts } from '../../src/accounts/store.ts';
import { likelyNeeded } from '../../src/setup/doctor/ignored-files.ts';
import { needsSandbox } from '../support/needs.ts';
import { scenario } from '../support/scenario.ts';
import { put } from '../support/scratch.ts';
import { ANSWERING, standIns } from '../support/stand-ins.ts';

test('doctor passes a sound instance with its warnings, and gives the fix for each failure', async () => {
  const world = await scenario();
  const claude = `[ -z "$CLAUDE_CONFIG_DIR" ] && echo '{"loggedIn":true,"email":"me@example.com"}' || echo '{"loggedIn":false}'`;
  standIns(world, { ...ANSWERING, claude });
  world.configure({});
  const app = await world.init({
    policy: { TEST_COMMAND: 'make' },
    settings: { CLAUDE_CMD: 'claude', CLAUDE_ACCOUNT: 'a,b' },
  });
  const sound = await world.succeed('doctor', { env: { CLAUDE_CODE_OAUTH_TOKEN: 'x', ANTHROPIC_API_KEY: 'y' } });
  expect(sound.stdout).toMatch(/ANTHROPIC_API_KEY is set, but withheld.*CLAUDE_CODE_OAUTH_TOKEN is set, but withheld/s);
  expect(sound.stdout).toMatch(/from the default branch.*SETUP_COMMAND.*a and b are one login/s);

  await world.succeed('service', 'install');
  world.configure({ minFreeDiskMb: 1e12, accounts: { a: { configDir: '/nowhere' }, b: { apiKeyEnv: 'B_KEY' } } });
  app.set({
    GH_TOKEN: 'wrong',
    BASE_BRANCH: 'gone',
    REVIEWER_CMD: 'no-such-agent',
    AGENT_ENV_PASS: 'CLAUDE_CODE_OAUTH_TOKEN',
  });
  world.instance({ name: 'bad', settings: { MAX_TURNS: 'lots' } });
  const { exitCode, json } = await world.ccloop('doctor', '--json', { env: { CLAUDE_CODE_OAUTH_TOKEN: 'x' } });
  const failures = json.filter(({ status }) => status === 'fail');
  expect(exitCode).toBe(1);
  expect(failures.map(({ check }) => check)).toEqual([
    'base branch',
    'disk',
    'token',
    'login',
    'billing',
    'agent',
    'credentials',
    'settings',
  ]);
  expect(failures[3].fix).toBe('Run: CLAUDE_CONFIG_DIR=/nowhere claude auth login');
});

test('what only this shell has is a warning for cron and a failure for the service, until init saves it', async () => {
  const world = await scenario({ env: { HOOK: 'http://127.0.0.1:1/' } });
  standIns(world, ANSWERING);
  const app = world.instance();
  const addLine = (line) => appendFileSync(join(app.stateDir, '.env'), `${line}\n`);
  addLine('GH_TOKEN=$MINE');
  const shell = { env: { MINE: world.github.token } };
  const unattended = async () =>
    (await world.ccloop('doctor', '--json', shell)).json
      .filter(({ detail }) => /this shell only|no GitHub token|HOOK/.test(detail))
      .map(({ check, status }) => `${check} ${status}`);
  expect(await unattended()).toEqual(['token warn']);
  await world.succeed('service', 'install');
  expect(await unattended()).toEqual(['token fail']);
  await world.succeed('init', '--state-dir', app.stateDir, shell);
  expect(await unattended()).toEqual([]);
  addLine('NOTIFY_WEBHOOK_URL=$HOOK');
  expect(await unattended()).toEqual(['settings fail']);
});

test('doctor fails a lock server that hangs up, and hides its password', async () => {
  const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const world = await scenario();
  standIns(world);
  world.instance({ settings: { CLAUDE_ACCOUNT_LOCK_URL: `redis://:made-up-word@127.0.0.1:${server.address().port}` } });
  const { json, stdout } = await world.ccloop('doctor', '--json');
  expect(json.find(({ check }) => check === 'account locks')).toMatchObject({
    status: 'fail',
    fix: expect.stringContaining('CLAUDE_ACCOUNT_LOCK_URL'),
  });
  expect(stdout).not.toContain('made-up-word');
});

test('doctor fails an old git and a missing tar', async () => {
  const world = await scenario();
  standIns(world, { git: 'echo git version 2.30.9' });
  const { exitCode, stdout } = await world.ccloop('doctor', { env: { PATH: join(world.home, 'stand-ins') } });
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/FAIL +git +git version 2\.30\.9.*FAIL +tar/s);
});

test('accounts are added, listed with their state, resumed and removed', async () => {
  const world = await scenario();
  world.instance({ settings: { CLAUDE_ACCOUNT: 'work' } });
  await world.succeed('accounts', 'add', 'work', '--api-key-env', 'WORK_KEY', '--daily-budget-usd', '5');
  const store = await openAccounts({ dir: join(world.home, '.ccloop-account-locks') }, world.env);
  await store.update('work', () => ({ failures: 1, parked: { since: '', probeAt: '', reason: 'logged out' } }));
  expect((await world.succeed('accounts', 'list', '--json')).json).toMatchObject([
    { name: 'work', state: 'parked', billing: 'api-key', dailyBudgetUsd: 5 },
  ]);

  await world.succeed('accounts', 'resume', 'work');
  expect((await store.health('work')).parked).toBeUndefined();
  expect((await world.succeed('accounts', 'remove', 'work')).stderr).toContain('still names work');
  expect(world.config.accounts).toEqual({});
});

test("a key that only Codex reads does not excuse Claude's missing login", async () => {
  const world = await scenario();
  standIns(world, { claude: `echo '{"loggedIn":false}'`, codex: '' });
  const codex = { REVIEWER_CMD: 'codex', AGENT_ENV_PASS: 'CODEX_API_KEY', CODEX_API_KEY: 'made-up' };
  world.instance({ settings: { CLAUDE_CMD: 'claude', ...codex } });
  const { json } = await world.ccloop('doctor', '--json');
  expect(json.filter(({ check }) => check === 'billing' || check === 'login').map(({ detail }) => detail)).toEqual([
    'default uses its login',
    'default is not logged in.',
    'default pays by the API key in CODEX_API_KEY',
  ]);
});

test('which ignored files setup and tests are likely to need', () => {
  const needed = [
    ...['.env', '.env.local', 'apps/web/.env.test.local', 'docker/db.env', '.npmrc', 'config/master.key'],
    ...['local.properties', 'site/local_settings.py', 'config.local.yml', 'config/database.yml', 'data/seed.sql'],
  ];
  const others = [
    ...['.env.production', '.env.local.bak', 'deploy/prod/.env', '.ccloop-policy.env', '.claude/settings.local.json'],
    ...['node_modules/', '.env/', '.DS_Store', 'tsconfig.tsbuildinfo', 'locale.json', 'out.log', ''],
  ];
  expect(likelyNeeded([...needed, ...others], 'psql <./data/seed.sql && npm test > out.log')).toEqual(needed);
});

test('doctor names the ignored files that no task gets, until they are copied', async () => {
  const world = await scenario();
  const app = world.instance({
    files: { '.gitignore': '.env*\nnode_modules/\n', 'api/main.js': '' },
    policy: { SETUP_COMMAND: 'true', TEST_COMMAND: 'npm test' },
  });
  for (const path of ['.env.local', 'api/.env', 'node_modules/x/.env']) app.write(path, 'A=1\n');
  const finding = async () =>
    (await world.ccloop('doctor', '--json')).json.filter(({ check }) => /^(ignored|copied) files$/.test(check));
  expect(await finding()).toMatchObject([
    {
      status: 'warn',
      detail: expect.stringContaining('may need .env.local, api/.env, which'),
      fix: expect.stringMatching(/COPY_FILES.*\.worktreeinclude/),
    },
  ]);

  app.set({ COPY_FILES: '.env.local' });
  app.repo.commit('main', { '.worktreeinclude': 'api/.env\n' });
  app.git('fetch', '-q');
  expect(await finding()).toMatchObject([{ status: 'ok', detail: '.env.local, api/.env' }]);
});

test('init ends with the findings, and doctor tries setup and tests in the sandbox', async (context) => {
  needsSandbox(context);
  const world = await scenario();
  standIns(world);
  const app = await world.init({
    policy: { SETUP_COMMAND: 'touch ready', TEST_COMMAND: 'test -e ready && cat ~/notes' },
  });
  put(join(world.home, 'notes'));
  const trial = async () => (await world.ccloop('doctor', '--trial')).stdout;
  expect(await trial()).toMatch(/ok +app +push.*SETUP_COMMAND passes on main.*FAIL +app +trial +TEST_COMMAND fails/s);
  app.set({ SANDBOX_WRITE: `${app.agent.dir},~` });
  expect(await trial()).toMatch(/WARN +app +sandbox +SANDBOX_WRITE has.*TEST_COMMAND passes on main/s);
  expect(readdirSync(join(app.stateDir, 'workspaces/.throw-away'))).toEqual(['.private']);

  app.set({ BASE_BRANCH: 'gone' });
  const { stdout } = await world.succeed('init', '--no-service', '--state-dir', app.stateDir);
  expect(stdout).toMatch(/Doctor's findings:.*FAIL +app +base branch.*1 failure, \d warnings?\.\n$/s);
});

test('doctor fails an agent that starts only outside the sandbox, another forge, and a fork as origin', async (context) => {
  needsSandbox(context);
  const world = await scenario();
  const hidden = put(join(world.home, 'private/answer'), '{"loggedIn":true}');
  standIns(world);
  put(join(world.home, 'stand-ins/claude'), `#!/bin/sh\ncat ${hidden}`);
  const app = world.instance({ settings: { CLAUDE_CMD: 'claude' } });
  world.github.fail('GET /version', { status: 200, body: { version: '1.25.5' } });
  const fork = 'https://github.com/me/app.git';
  app.git('config', `url.${app.repo.gitDir}.insteadOf`, fork);
  app.git('remote', 'set-url', 'origin', fork);
  const { json } = await world.ccloop('doctor', '--json');
  expect(json.filter(({ status }) => status === 'fail')).toMatchObject([
    { detail: 'Branches go to me/app, but the tasks are in acme/app.' },
    { check: 'tracker', detail: expect.stringContaining('Gitea') },
    { check: 'agent', fix: expect.stringContaining('SANDBOX_READ') },
  ]);
});
