import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadSettings } from '../../src/config/settings.ts';
import { programPath } from '../../src/processes/programs.ts';
import { git } from '../support/github/bare.ts';
import { scenario } from '../support/scenario.ts';
import { ANSWERING, standIns } from '../support/stand-ins.ts';
import { terminalFor } from '../support/tmux.ts';

async function setUp(scripts = {}) {
  const world = await scenario();
  const calls = standIns(world, scripts);
  const repo = world.github.repo('acme/app');
  const cwd = world.clone(repo);
  git(cwd, 'remote', 'set-url', 'origin', 'git@github.com:acme/app.git');
  const init = (...args) =>
    world.ccloop('init', '--api-url', world.github.url, ...args, { cwd, env: { GH_TOKEN: world.github.token } });
  return { world, repo, cwd, calls, init, stateDir: join(world.ccloopHome, 'instances/app') };
}

test('sets everything up from a clone, and a second run keeps the edits', async () => {
  const { world, cwd, init, stateDir } = await setUp(ANSWERING);
  expect((await init('--dry-run')).stdout).toContain('would register the instance app');
  expect(world.github.requests).toHaveLength(0);
  expect(readdirSync(world.home)).toEqual(['stand-ins']);

  const first = await init('--claude-account', 'work', '--base-branch', 'main');
  expect(first.output).toMatch(/create the labels.*save this shell's GitHub token.*install and start/s);
  expect(first.output).not.toContain(world.github.token);
  expect(loadSettings(stateDir, {}).settings).toMatchObject({
    REPO: 'acme/app',
    WORKDIR: cwd,
    CLAUDE_ACCOUNT: ['work'],
    GH_TOKEN: world.github.token,
  });
  expect(statSync(join(stateDir, '.env')).mode & 0o777).toBe(0o600);
  expect(readFileSync(join(cwd, '.ccloop-policy.env'), 'utf8')).toMatch(/^BASE_BRANCH=main$/m);
  expect(git(cwd, 'status', '--porcelain')).toBe('');

  appendFileSync(join(stateDir, '.env'), 'MAX_TURNS=9\n');
  const edited = readFileSync(join(stateDir, '.env'), 'utf8');
  expect((await init()).stdout).toContain('nothing was changed');
  expect(readFileSync(join(stateDir, '.env'), 'utf8')).toBe(edited);
  expect((await init('--base-branch', 'main')).stderr).not.toContain('is ignored');
  expect((await init('--base-branch', 'next')).stderr).toContain('--base-branch is ignored: this instance keeps main');
  expect((await init('--instance', 'twin')).stderr).toContain('The instance app already works on acme/app');
});

test('a bad token writes nothing', async () => {
  const { world, cwd } = await setUp();
  const { exitCode, stderr } = await world.ccloop('init', '--api-url', world.github.url, {
    cwd,
    env: { GH_TOKEN: 'wrong' },
  });
  expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/token/i)]);
  expect(existsSync(world.ccloopHome)).toBe(false);
});

test('clones a missing workdir, uses a board off GitHub, and does without a service manager', async () => {
  const { world, repo } = await setUp();
  const { stdout } = await world.succeed('init', '--clone-url', repo.gitDir, '--workdir', 'my shop');
  expect(stdout).toContain('No service manager answers');
  const [row] = (await world.succeed('instances', 'list', '--json')).json;
  expect(row).toMatchObject({ name: 'my-shop', workdir: join(world.home, 'my shop') });
  expect(readFileSync(join(row.source, 'agents.json'), 'utf8')).toContain(row.worker);

  const renamed = await world.succeed('init', '--state-dir', row.stateDir, '--instance', 'other');
  expect(renamed.stderr).toContain('--instance is ignored');
  expect((await world.succeed('instances', 'remove', 'my-shop')).stdout).toContain('init --instance my-shop');
  expect(world.config.instances).toEqual({});
  expect(existsSync(join(row.stateDir, '.env'))).toBe(true);
});

test('says when it chooses a board for an unknown host, and when there is no commit', async () => {
  const { world } = await setUp();
  git(world.home, 'init', '--quiet', 'new');
  const cwd = join(world.home, 'new');
  git(cwd, 'remote', 'add', 'origin', 'git@git.example.com:acme/new.git');
  expect((await world.succeed('init', '--dry-run', { cwd })).stderr).toMatch(/no commit yet.*needs --api-url/s);
});

test("adopts an AI Dispatcher worker's state dir", async () => {
  const cron = "echo '* * * * * AI_DISPATCHER_STATE_DIR=~/.ai-dispatcher-app /opt/ai-dispatcher.sh'";
  const { world, cwd, init } = await setUp({ crontab: cron });
  const stateDir = join(world.home, '.ai-dispatcher-app');
  const old = `WORKER_ID=worker-b\r\nCLAUDE_CMD=/opt/codex-worker.sh\r\nREPO=acme/app\r\nWORKDIR=${cwd}\r\nGITHUB_API_URL=${world.github.url}`;
  mkdirSync(stateDir);
  writeFileSync(join(stateDir, '.env'), old);
  writeFileSync(join(cwd, '.ai-dispatcher-policy.env'), 'BASE_BRANCH=main\n');

  expect((await init('--state-dir', stateDir, '--no-cron')).stderr).toContain('cron entry still runs');
  expect(readFileSync(join(stateDir, '.env'), 'utf8').startsWith(old)).toBe(true);
  expect(loadSettings(stateDir, {}).settings).toMatchObject({ AGENT_KIND: 'codex' });
  expect(world.config.instances).toEqual({ app: { stateDir } });
  expect(git(cwd, 'status', '--porcelain')).toBe('?? .ai-dispatcher-policy.env\n');
});

test('on a terminal it asks before making a twin, and Ctrl-D is a no', async (context) => {
  const { world, cwd, init } = await setUp();
  await init();
  const argv = [process.execPath, programPath('ccloop'), 'init', '--api-url', world.github.url, '--instance', 'twin'];
  const terminal = await terminalFor(context, argv, { env: world.env, cwd });
  await terminal.sees('all the same? [y/N]');
  await terminal.press('C-d');
  expect(await terminal.sees('exited')).toMatch(/Nothing was changed\.\s+exited 2/);
  expect(Object.keys(world.config.instances)).toEqual(['app']);
});

test("given a monorepo's subfolder, init says that it takes the root and not the policy there, and so does doctor", async () => {
  const { world, cwd, init, stateDir } = await setUp();
  mkdirSync(join(cwd, 'apps/web/src'), { recursive: true });
  writeFileSync(join(cwd, 'apps/web/.ccloop-policy.env'), 'TEST_COMMAND="npm test"\n');
  const unused = /apps\/web\/\.ccloop-policy\.env is not used.*cd apps\/web && npm test/s;
  const { stderr } = await init('--workdir', 'apps/web', '--board');
  expect(stderr).toMatch(unused);
  expect(stderr).toContain(`apps/web is part of a repository, and ccloop works on all of it, from ${cwd}.`);
  expect(loadSettings(stateDir, {}).settings.WORKDIR).toBe(cwd);
  expect((await world.ccloop('init', { cwd: join(cwd, 'apps/web/src') })).stderr).toMatch(unused);
  expect((await world.ccloop('doctor')).stdout).toMatch(unused);
});
