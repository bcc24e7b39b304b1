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

test('work that AI Dispatcher has in flight goes on from its branches and pull requests', async () => {
  const world = await scenario();
  const repo = world.github.repo('acme/app');
  const workdir = world.clone(repo);
  const stateDir = join(world.home, '.ai-dispatcher-project-a');
  const settings = { WORKER_ID: 'old', REPO: 'acme/app', WORKDIR: workdir, GH_TOKEN: world.github.token };
  mkdirSync(stateDir);
  writeFileSync(
    join(stateDir, '.env'),
    dotenv({ ...settings, GITHUB_API_URL: world.github.url, ...world.sandboxSettings() }),
  );
  world.env.PATH = `${world.agent.bin}:${world.env.PATH}`;

  const bare = (event) => JSON.stringify({ worker: 'old', ...event });
  const hidden = (event) => `已更新\n\n<!-- ai-dispatcher:event ${bare(event)} -->`;
  const begun = (state, comments, body = '') => {
    const issue = repo.open({ labels: ['ai-todo'], body });
    for (const comment of comments) issue.comment(comment);
    issue.label(state);
    issue.unlabel('ai-todo');
    return issue;
  };
  const paused = begun('ai-paused', [bare({ type: 'claim' }), bare({ type: 'state', state: 'ai-paused' })]);
  const asked = begun('ai-review', [hidden({ type: 'claim' }), hidden({ type: 'result' })]);
  const answered = begun('ai-review', ['Please add a test.', bare({ type: 'claim' }), bare({ type: 'result' })]);
  const unreadable = begun('ai-paused', ['worker old 已领取']);
  const needed = repo.open();
  const depends = `<!-- ccloop:depends [{"type":"issue","number":${needed.number},"state":"closed"}] -->`;
  const blocked = begun('ai-blocked', ['依赖未满足'], depends);
  const byPerson = begun('ai-blocked', []);
  for (const { number } of [paused, asked, answered]) repo.commit(`ai/issue-${number}`, { 'old.txt': 'x' });
  const pull = repo.openPull({ branch: 'ai/issue-2' });
  asked.comment('Please rename the file.');
  git(workdir, 'checkout', '-qb', 'ai/issue-4');
  writeFileSync(join(workdir, 'unpushed.txt'), 'x');
  git(workdir, 'add', '.');
  git(workdir, 'commit', '-qm', 'Never pushed');
  world.agent.script(Array(4).fill({ steps: [{ commit: 'new.txt' }] }));

  const { stdout } = await world.succeed('init', '--no-service', '--instance', 'project-a');
  expect(world.config.instances).toEqual({ 'project-a': { stateDir } });
  expect(stdout).toContain('#1, ai-paused: is resumed from ai/issue-1');
  expect(stdout).toContain(`#2, ai-review: goes on from ai/issue-2 and pull request #${pull.number}`);
  expect(stdout).toContain('#6, ai-blocked: is released when its dependencies are met');
  for (let tick = 0; tick < 4; tick++) await world.succeed('tick');

  expect(world.agent.calls()).toHaveLength(3);
  expect([paused, asked, answered, unreadable].map(({ state }) => state)).toEqual(Array(4).fill('ai-review'));
  expect(repo.pulls.map(({ branch }) => branch).sort()).toEqual(['ai/issue-1', 'ai/issue-2', 'ai/issue-4']);
  for (const branch of ['ai/issue-1', 'ai/issue-2'])
    expect(repo.files(branch)).toEqual(expect.arrayContaining(['old.txt', 'new.txt']));
  expect(repo.files('ai/issue-4')).toEqual(expect.arrayContaining(['unpushed.txt', 'new.txt']));
  expect(blocked.state).toBe('ai-blocked');

  needed.close();
  await world.succeed('tick');
  expect(blocked.state).not.toBe('ai-blocked');
  expect(byPerson.state).toBe('ai-blocked');
});
