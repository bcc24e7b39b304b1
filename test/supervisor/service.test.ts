import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { renderCron } from '../../src/supervisor/service/cron.ts';
import { serviceEnvironment } from '../../src/supervisor/service/environment.ts';
import { installService, serviceStatus, uninstallService } from '../../src/supervisor/service/install.ts';
import { launchd } from '../../src/supervisor/service/launchd.ts';
import { systemd } from '../../src/supervisor/service/systemd.ts';
import { carriedVariables, leftBehindWarning } from '../../src/supervisor/service/variables.ts';
import { needs } from '../support/needs.ts';
import { scenario } from '../support/scenario.ts';
import { builtEnv, scratch } from '../support/scratch.ts';
import { ANSWERING, standIns } from '../support/stand-ins.ts';

function awkwardService() {
  const home = join(scratch(), '100%h <a> & b');
  mkdirSync(home);
  writeFileSync(join(home, 'node'), '#!/bin/sh\necho "$CCLOOP_HOME|$*"', { mode: 0o755 });
  const argv = [join(home, 'node'), join(home, `it's "$x".js`)];
  return { name: 'ccloop', home, argv, variables: { CCLOOP_HOME: home, PATH: `${home}:/bin` } };
}

test.skipIf(process.platform !== 'linux')('systemd accepts a unit with awkward paths', (context) => {
  needs(context, 'systemd-analyze');
  const service = awkwardService();
  const unit = join(scratch(), 'ccloop.service');
  writeFileSync(unit, systemd.render(service));
  expect(spawnSync('systemd-analyze', ['verify', unit], { encoding: 'utf8' })).toMatchObject({ status: 0, stderr: '' });
  expect(systemd.readBack(systemd.render(service))).toEqual({ argv: service.argv, variables: service.variables });
});

test('a plist parser reads the launchd file', (context) => {
  needs(context, 'python3');
  const service = awkwardService();
  const script = 'import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))';
  expect(JSON.parse(execFileSync('python3', ['-c', script], { input: launchd.render(service) }))).toMatchObject({
    ProgramArguments: [...service.argv, 'supervise'],
    EnvironmentVariables: service.variables,
    AbandonProcessGroup: true,
    ProcessType: 'Interactive',
  });
  expect(launchd.readBack(launchd.render(service))).toEqual({ argv: service.argv, variables: service.variables });
});

test('a cron line survives cron and the shell', () => {
  const service = awkwardService();
  const line = renderCron(service, ['app']);
  expect(line).not.toMatch(/[^\\]%/);
  const command = line.replace('* * * * * ', '').replace('>/dev/null', '').replaceAll('\\%', '%');
  expect(execFileSync('sh', ['-c', command], { encoding: 'utf8' })).toBe(
    `${service.home}|${service.argv[1]} tick app\n`,
  );
});

test('installing twice restarts once, and uninstalling stops it', async () => {
  const home = scratch();
  const env = builtEnv(home);
  const calls = standIns({ home, env }, { systemctl: '' });
  await installService(env, systemd);
  await installService(env, systemd);
  const status = await serviceStatus(env, systemd);
  expect(status).toMatchObject({
    installed: true,
    lingers: false,
    path: expect.stringContaining(`${home}/stand-ins:`),
  });
  expect(calls().match(/restart/g)).toHaveLength(1);
  await uninstallService(env, systemd);
  expect(calls()).toContain('disable --now ccloop.service');
  expect(existsSync(status.file)).toBe(false);
});

test("the unit's command takes an issue to its pull request with only the unit's environment", async () => {
  const world = await scenario();
  world.agent.script([{ steps: [{ commit: 'a.txt' }] }]);
  const app = world.instance({ settings: { CLAUDE_CMD: 'claude' } });
  const issue = app.queue();
  const shell = { env: { PATH: `${world.agent.bin}:${world.env.PATH}` } };
  const { stdout: unit } = await world.succeed('service', 'print', '--format', 'systemd', shell);

  const words = /^ExecStart=(.*)$/m.exec(unit)[1].match(/"[^"]*"|\S+/g);
  const [program, ...args] = words.map((word) => word.replaceAll('"', ''));
  const variables = [...unit.matchAll(/^Environment="(\w+)=(.*)"$/gm)].map(([, name, value]) => [name, value]);
  // A user's systemd sets HOME itself, and starts there.
  const env = { HOME: world.home, ...Object.fromEntries(variables) };
  const supervisor = spawn(program, args, { cwd: world.home, env, stdio: 'ignore' });
  onTestFinished(() => void supervisor.kill('SIGKILL'));

  await expect.poll(() => issue.state).toBe('ai-review');
  expect(app.repo.pulls).toHaveLength(1);
  supervisor.kill('SIGTERM');
  expect(await once(supervisor, 'exit')).toEqual([0, null]);
});

test('launchd loads the agent once, again when its file changes, and unloads it', async () => {
  const home = scratch();
  const env = builtEnv(home);
  const launchctl = `case "$1 $2" in
    'print gui/'*/*) test -f ~/loaded && echo 'state = running' ;;
    bootstrap*) test ! -f ~/loaded && cp "$3" ~/loaded ;;
    bootout*) rm ~/loaded ;;
  esac`;
  const calls = standIns({ home, env }, { launchctl });
  const loaded = join(home, 'loaded');

  await installService(env, launchd);
  await installService(env, launchd);
  const file = join(home, 'Library/LaunchAgents/local.ccloop.plist');
  expect(await serviceStatus(env, launchd)).toMatchObject({ file, installed: true, running: true });
  expect(calls().match(/boot\w+/g)).toEqual(['bootstrap']);

  await installService({ ...env, PATH: `${env.PATH}:/new/bin` }, launchd);
  expect(readFileSync(loaded, 'utf8')).toContain(':/new/bin');

  await uninstallService(env, launchd);
  expect([file, loaded].filter(existsSync)).toEqual([]);
});

const GATEWAY = { ANTHROPIC_BASE_URL: 'https://gateway.example' };

test.for([
  [{ HTTPS_PROXY: 'http://proxy:3128', no_proxy: '.example', SSL_CERT_FILE: '/etc/own.pem' }, []],
  [{ ...GATEWAY, CLAUDE_CONFIG_DIR: '/home/me/work' }, []],
  [{ CLAUDE_CODE_USE_BEDROCK: '1', AWS_PROFILE: 'dev', AWS_REGION: 'eu-west-1' }, []],
  [{ SSH_AUTH_SOCK: '/run/user/1000/keyring/ssh', GIT_SSH_COMMAND: 'ssh -i ~/.ssh/bot' }, []],
  [{ SSH_AUTH_SOCK: '/tmp/ssh-Xk2f/agent.411' }, ['SSH_AUTH_SOCK']],
  [{ HTTPS_PROXY: 'me:made-up@proxy:3128', NO_PROXY: 'example' }, ['HTTPS_PROXY']],
  [
    { AWS_ACCESS_KEY_ID: 'made-up-id', AWS_SECRET_ACCESS_KEY: 'made-up' },
    ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY'],
  ],
  [{ ...GATEWAY, ANTHROPIC_AUTH_TOKEN: 'made-up' }, ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_BASE_URL']],
  [{ ANTHROPIC_CUSTOM_HEADERS: 'Team: a\nSite: b' }, ['ANTHROPIC_CUSTOM_HEADERS']],
])('of %j the service gets all but %j, which are named', ([shell, named]) => {
  const unrelated = {
    EDITOR: 'vi',
    GH_TOKEN: 'made-up-token',
    CLAUDE_CODE_ENTRYPOINT: 'cli',
    SSH_AUTH_SOCK: '/private/tmp/com.apple.launchd.Xk2f/Listeners',
  };
  const carried = Object.entries(shell).filter(([name]) => !named.includes(name));
  expect(carriedVariables({ ...unrelated, ...shell })).toEqual(Object.fromEntries(carried));
  expect(leftBehindWarning({ ...unrelated, ...shell })?.match(/[A-Z]+_\w+/g) ?? []).toEqual(named);
});

test.for([systemd, launchd])('the environment under $name is that of the installed file', async (manager) => {
  const home = scratch();
  const SSH_AUTH_SOCK = '/private/tmp/com.apple.launchd.Xk2f/Listeners';
  const env = builtEnv(home, { HTTPS_PROXY: 'http://proxy:3128', GH_TOKEN: 'made-up-token', SSH_AUTH_SOCK });
  const systemctl = `[ "$2" != show-environment ] || echo "SSH_AUTH_SOCK=\\$'${SSH_AUTH_SOCK}'"`;
  standIns({ home, env }, { systemctl, launchctl: '[ "$1" != print ]' });
  const before = await serviceEnvironment(env, manager);
  expect(before).toMatchObject({ env: { HOME: home, HTTPS_PROXY: env.HTTPS_PROXY, SSH_AUTH_SOCK }, differing: [] });
  expect(before.env.GH_TOKEN).toBeUndefined();

  await installService(env, manager);
  const later = { ...env, HTTPS_PROXY: 'http://other:3128', AWS_PROFILE: 'dev' };
  expect(await serviceEnvironment(later, manager)).toEqual({
    env: before.env,
    differing: ['AWS_PROFILE', 'HTTPS_PROXY'],
  });
});

test('installing names what it leaves behind, and writes no secret', async () => {
  const world = await scenario({ env: { ...GATEWAY, ANTHROPIC_AUTH_TOKEN: 'made-up-gateway-token' } });
  standIns(world, { ...ANSWERING, launchctl: '[ "$1" != print ] || [ "$2" = "gui/$(id -u)" ]' });
  expect((await world.succeed('service', 'install')).stderr).toContain('ANTHROPIC_AUTH_TOKEN, ANTHROPIC_BASE_URL');
  expect(readFileSync((await serviceStatus(world.env)).file, 'utf8')).not.toContain('gateway');
});
