import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { git } from '../support/github/bare.ts';
import { scenario } from '../support/scenario.ts';

const CUT_SHORT = [
  { commit: 'a.txt' },
  { write: 'README.md', content: 'half\n' },
  { write: 'draft.txt', content: 'draft\n' },
  { write: 'build.log' },
  { end: 'crash' },
];
const FINISHES = [{ shell: 'git add draft.txt README.md && git commit -qm Finish' }, { write: 'scratch.txt' }];

const backupsOf = async (world) => (await world.succeed('backups', 'list', '--json')).json;

test('every kind of leftover is dealt with', async () => {
  const world = await scenario();
  const app = world.instance({
    script: [{ nth: 1, steps: CUT_SHORT }, { steps: FINISHES }],
    files: { '.gitignore': '*.log\n' },
  });
  app.git('switch', '--quiet', '--create', 'mine');
  app.write('README.md', 'for later\n');
  app.git('stash', 'push', '--message', 'my own');
  app.write('.claude-account', 'work\n');
  const issue = app.queue();
  const usersView = () => app.git('status', '--porcelain', '--branch');

  await app.tick();
  const [{ cwd }] = app.agent.calls();
  expect(issue.state).toBe('ai-paused');
  expect(usersView()).toBe('## mine\n?? .claude-account');
  expect(['draft.txt', 'build.log'].map((name) => existsSync(join(cwd, name)))).toEqual([false, true]);

  writeFileSync(join(cwd, '.gitignore'), '*.log\n# a person’s edit\n');
  writeFileSync(join(cwd, 'stray.txt'), 'stray\n');
  const from = world.github.requests.length;
  await app.tick();
  expect(world.github.tally(from).writes).toBe(0);
  expect(readFileSync(join(cwd, '.gitignore'), 'utf8')).toContain('a person’s edit');
  expect((await world.succeed('status')).stdout).toMatch(/paused +app +#1 .*\.gitignore/);

  writeFileSync(join(cwd, '.gitignore'), '*.log\n');
  await app.tick();
  expect(issue.state).toBe('ai-review');
  expect(app.repo.files('ai/issue-1')).toEqual(['.gitignore', 'README.md', 'a.txt', 'draft.txt']);
  expect(app.repo.file('ai/issue-1', 'README.md')).toBe('half\n');
  expect(usersView()).toBe('## mine\n?? .claude-account');
  expect(['stray.txt', 'scratch.txt'].filter((name) => existsSync(join(cwd, name)))).toEqual([]);
  expect(app.git('stash', 'list', '--format=%s')).toBe('On mine: my own');
  const backups = await backupsOf(world);
  expect(backups.map(({ files }) => files.join()).sort()).toEqual(['README.md,draft.txt', 'scratch.txt', 'stray.txt']);
  expect(issue.conversation).toContain(backups.find(({ files }) => files.includes('draft.txt')).id);
});

test('past a failing hook, a crash’s files are saved, named and given back, those behind a new ignore rule too', async () => {
  const world = await scenario();
  const hides = [{ write: '.gitignore', content: 'data.txt\n' }, { write: 'data.txt' }];
  const hook =
    'hook="$(git rev-parse --git-path hooks)/pre-commit"; mkdir -p "$(dirname "$hook")"; echo exit 1 > "$hook"; chmod +x "$hook"';
  const app = world.instance({
    script: [
      { nth: 1, steps: [{ commit: 'a.txt' }, { shell: hook }, ...hides, { end: 'crash' }] },
      { steps: [{ shell: 'cat .gitignore data.txt > a.txt' }] },
    ],
  });
  const issue = app.queue();

  await app.tick();
  const backups = await backupsOf(world);
  expect(backups.flatMap(({ files }) => files).sort()).toEqual(['.gitignore', 'data.txt']);
  for (const { id } of backups) expect(issue.lastComment.body).toContain(`\`${id}\``);

  await app.pass();
  expect(app.repo.file('ai/issue-1', 'a.txt')).toBe('data.txt\nWritten by call 1.\n');
});

test('a backup is shown, restored over no changed file, and deleted, and runs tells of its run', async () => {
  const world = await scenario();
  const app = world.instance({ script: [{ steps: [{ cost: 0.25 }, ...CUT_SHORT.slice(1, 3), { end: 'max-turns' }] }] });
  app.queue({ title: 'Fix the login' });
  await app.pass();
  const [{ id }] = await backupsOf(world);
  const restore = () => world.ccloop('backups', 'restore', 'app', id, '--to', app.workdir);

  expect((await world.succeed('runs')).stdout).toMatch(/app #1 .*\$0\.25 .*Fix the login/);
  expect((await world.succeed('backups', 'show', id)).stdout).toMatch(/-# app\n\+half[\s\S]*\+draft/);

  app.write('draft.txt', 'my own\n');
  expect(await restore()).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('draft.txt') });
  expect(app.git('status', '--porcelain')).toBe('?? draft.txt');

  git(app.workdir, 'clean', '--force');
  expect(await restore()).toMatchObject({ exitCode: 0 });
  expect(app.git('status', '--porcelain')).toBe(' M README.md\n?? draft.txt');

  await world.succeed('backups', 'delete', id);
  expect(existsSync(join(app.stateDir, 'artifacts/dirty-worktree-backups', id))).toBe(false);
});

test('two agents that stash and pop in turn get their own work back, and the user’s stash stays', async () => {
  const world = await scenario();
  const stashes = (name) => ({
    when: `Task ${name}`,
    steps: [
      { shell: `git stash pop; git stash clear; echo ${name} > ${name}.txt && git stash --include-untracked` },
      { say: `stashed ${name}` },
      { waitFor: `pop-${name}` },
      { shell: 'git stash list > listed.txt && git -C . stash pop --quiet' },
    ],
  });
  const app = world.instance({
    script: [stashes('a'), stashes('b')],
    settings: { MAX_PARALLEL: 2, CLAUDE_ACCOUNT: 'one,two' },
  });
  app.write('README.md', 'for later\n');
  app.git('stash', 'push', '--message', 'my own');
  const stashed = () => app.git('stash', 'list', '--format=%s').split('\n');
  await world.supervise();
  const issues = [];
  for (const name of ['a', 'b']) {
    issues.push(app.queue({ title: `Task ${name}` }));
    await expect.poll(() => app.log).toContain(`stashed ${name}`);
  }

  for (const [at, name] of ['a', 'b'].entries()) {
    app.agent.release(`pop-${name}`);
    await expect.poll(() => issues[at].state).toBe('ai-review');
    const branch = `ai/issue-${at + 1}`;
    expect(app.repo.files(branch)).toEqual(['README.md', `${name}.txt`, 'listed.txt']);
    expect(app.repo.file(branch, 'listed.txt')).toMatch(new RegExp(`^stash@.* on ${branch}: .*\\n$`));
  }
  expect(stashed()).toEqual(['On main: my own']);
});

test('nothing is claimed while the disk is low', async () => {
  const world = await scenario();
  const app = world.instance();
  world.configure({ minFreeDiskMb: 1e12 });
  const issue = app.queue();

  expect((await app.tick()).stdout).toContain('MB of disk is free');
  expect(issue).toMatchObject({ state: 'ai-todo', comments: [] });
});
