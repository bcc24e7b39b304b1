import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { renderCron } from '../../src/supervisor/service/cron.ts';
import { installService, serviceStatus, uninstallService } from '../../src/supervisor/service/install.ts';
import { launchd } from '../../src/supervisor/service/launchd.ts';
import { systemd } from '../../src/supervisor/service/systemd.ts';
import { needs } from '../support/needs.ts';
import { scenario } from '../support/scenario.ts';
import { builtEnv, scratch } from '../support/scratch.ts';
import { standIns } from '../support/stand-ins.ts';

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
  expect(systemd.readBack(systemd.render(service))).toEqual({ argv: service.argv, path: service.variables.PATH });
});

test('a plist parser reads the launchd file', (context) => {
  needs(context, 'python3');
  const service = awkwardService();
  const script = 'import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))';
  expect(JSON.parse(execFileSync('python3', ['-c', script], { input: launchd.render(service) }))).toMatchObject({
    ProgramArguments: [...service.argv, 'supervise'],
    EnvironmentVariables: service.variables,
    AbandonProcessGroup: true,
  });
  expect(launchd.readBack(launchd.render(service))).toEqual({ argv: service.argv, path: service.variables.PATH });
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
