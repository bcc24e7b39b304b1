import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { git } from '../support/github/bare.ts';
import { scenario } from '../support/scenario.ts';
import { dotenv } from '../support/world-instance.ts';

test('an adopted AI Dispatcher worker does a task with its own settings, policy and account', async () => {
  const world = await scenario();
  const policy = 'BASE_BRANCH=develop\nTEST_COMMAND="test -f a.txt"\nPROMPT_APPEND_TEXT="请用中文回答"\n';
  const repo = world.github.repo('acme/app', { files: { '.ai-dispatcher-policy.env': policy } });
  repo.commit('develop', { 'develop.txt': 'x' });
  const workdir = world.clone(repo);
  const stateDir = join(world.home, '.ai-dispatcher-app');
  const worker = join(world.home, 'codex-worker.sh');
  copyFileSync(world.agent.codex, worker);
  const old = {
    '.env': `export WORKER_ID=worker-b\r\nREPO=acme/app\r\nWORKDIR="${workdir}"\r\nCLAUDE_CMD=$HOME/codex-worker.sh\r\nMAX_TURNS=200 # cap\r\nGH_TOKEN=${world.github.token}\r\nGITHUB_API_URL=${world.github.url}\r\n${dotenv(world.sandboxSettings())}`,
    'dispatcher.log': '[2025-01-01 09:00:00] an old line\n',
    'artifacts/dirty-worktree-backups/20250101-issue-7/changes.patch': 'an old backup\n',
  };
  for (const [name, text] of Object.entries(old)) {
    mkdirSync(dirname(join(stateDir, name)), { recursive: true });
    writeFileSync(join(stateDir, name), text);
  }
  writeFileSync(join(workdir, '.claude-account'), 'team\n');
  world.agent.script([{ steps: [{ commit: 'a.txt' }] }]);
  const issue = repo.open({ labels: ['ai-todo'] });
  const ownerless = repo.open({ labels: ['ai-paused'] });
  world.env.PATH = `${world.agent.bin}:${world.env.PATH}`;

  await world.succeed('init', '--no-service', '--state-dir', stateDir, { cwd: workdir });
  await world.succeed('tick', { env: { AI_DISPATCHER_STATE_DIR: stateDir } });

  expect(issue.state).toBe('ai-review');
  expect(issue.ccloopEvents[0]).toMatchObject({ type: 'claim', worker: 'worker-b' });
  expect(repo.pulls).toMatchObject([{ base: 'develop', body: expect.stringContaining('`test -f a.txt` passed') }]);
  expect(world.agent.calls()).toMatchObject([
    {
      kind: 'codex',
      cwd: join(stateDir, 'workspaces/1'),
      env: { CLAUDE_ACCOUNT: 'team' },
      prompt: expect.stringContaining('请用中文回答'),
    },
  ]);
  expect(git(workdir, 'branch', '--show-current')).toBe('main\n');
  expect(ownerless).toMatchObject({ state: 'ai-paused', comments: [] });
  expect((await world.succeed('status')).stdout).toMatch(/#2 .*ownerless/);
  for (const [name, text] of Object.entries(old)) expect(readFileSync(join(stateDir, name), 'utf8')).toContain(text);
});
