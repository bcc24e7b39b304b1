// State that the release of format 1 made, with its own build, and that today's build takes over.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FORMAT_1, releaseProgram } from '../../scripts/tools.mjs';
import { git } from '../support/github/bare.ts';
import { scenario } from '../support/scenario.ts';
import { CLAUDE, modelServer, realClaude } from './support/agents.ts';

const COMMIT = { commit: 'file-{{call}}.txt' };
const HALF_DONE = [{ commit: 'early.txt' }, { write: 'README.md', content: 'half\n' }, { write: 'draft.txt' }];
const FINISH = { shell: 'git add -A && git commit -qm Finish' };

async function oldInstance(options) {
  const world = await scenario();
  world.program = releaseProgram(FORMAT_1);
  const app = world.instance(options);
  const upgrade = () => {
    world.program = undefined;
  };
  /** Leaves an agent at work with no ccloop to watch it. */
  async function leaveRunning() {
    const tick = world.start('tick');
    await expect.poll(() => app.log).toContain('at work');
    await tick.kill('SIGKILL');
  }
  return { world, app, upgrade, leaveRunning, folder: (task) => join(app.stateDir, 'workspaces', `${task}`) };
}

test('tasks in every state go on: reviewed, paused, refused, edited by hand, closed, and still running', async () => {
  const { world, app, upgrade, leaveRunning, folder } = await oldInstance({
    script: [
      { when: 'Paused', nth: 1, steps: [...HALF_DONE, { end: 'max-turns' }] },
      { when: 'Paused', steps: [FINISH] },
      { when: 'Running', steps: [...HALF_DONE, { say: 'at work' }, { waitFor: 'go' }, { commit: 'late.txt' }] },
      { steps: [COMMIT] },
    ],
    settings: { MAX_PARALLEL: 2, CLAUDE_ACCOUNT: 'one,two', WORKSPACE_MODE: 'worktree', TEST_COMMAND: 'git status' },
  });
  const run = async (title) => {
    const issue = app.queue({ title });
    await app.tick();
    return issue;
  };
  const [reviewed, edited, closed, paused] = [
    await run('Reviewed'),
    await run('Edited'),
    await run('Closed'),
    await run('Paused'),
  ];
  await world.succeed('pause', paused.number);
  app.repo.hook('pre-receive', 'exit 1');
  const refused = await run('Refused');
  app.repo.hook('pre-receive', 'exit 0');
  writeFileSync(join(folder(refused.number), 'by-hand.txt'), 'x');
  git(folder(refused.number), 'add', '.');
  git(folder(refused.number), 'commit', '-qm', 'By hand');
  writeFileSync(join(folder(edited.number), 'README.md'), 'staged\n');
  git(folder(edited.number), 'add', '.');
  writeFileSync(join(folder(edited.number), 'README.md'), 'then edited\n');
  writeFileSync(join(folder(closed.number), 'notes.txt'), 'x');
  const running = app.queue({ title: 'Running' });
  await leaveRunning();
  const backups = (await world.succeed('backups', 'list', '--json')).json;
  const branchOf = ({ number }) => `ai/issue-${number}`;

  upgrade();
  closed.close();
  reviewed.comment('One more thing');
  for (const { number } of [paused, refused]) await world.succeed('unpause', number);
  await world.supervise();
  await expect.poll(() => [paused.state, refused.state]).toEqual(['ai-review', 'ai-review']);
  await expect.poll(() => app.repo.log(branchOf(reviewed))).toHaveLength(2);
  app.agent.release('go');
  await expect.poll(() => running.state).toBe('ai-review');

  expect(app.repo.files(branchOf(paused))).toEqual(['README.md', 'draft.txt', 'early.txt']);
  expect(app.repo.files(branchOf(refused))).toEqual(['README.md', 'by-hand.txt', 'file-5.txt']);
  expect(app.repo.files(branchOf(running))).toEqual(['README.md', 'draft.txt', 'early.txt', 'late.txt']);
  expect(git(folder(edited.number), 'show', ':README.md')).toBe('staged\n');
  expect(readFileSync(join(folder(edited.number), 'README.md'), 'utf8')).toBe('then edited\n');
  expect(existsSync(folder(closed.number))).toBe(false);
  expect((await world.succeed('backups', 'list', '--json')).json).toEqual([
    expect.objectContaining({ files: ['notes.txt'] }),
    ...backups,
  ]);
  expect([app.agent.calls().length, app.repo.pulls.length]).toEqual([8, 6]);
  expect(app.git('worktree', 'list')).not.toContain('\n');
  expect(app.log).toContain('WORKSPACE_MODE is ignored');
  await world.succeed('audit');
});

test.for(['worktree', 'checkout'])('on a board in %s mode, a run under way is delivered and scanned', async (mode) => {
  const steps = [
    { commit: '.env', content: 'DB_PASSWORD=hunter2' },
    ...HALF_DONE,
    { say: 'at work' },
    { waitFor: 'go' },
  ];
  const { world, app, upgrade, leaveRunning } = await oldInstance({
    board: true,
    script: [{ nth: 2, steps }, { steps: [COMMIT] }],
    settings: { WORKSPACE_MODE: mode, TEST_COMMAND: 'git diff --quiet' },
  });
  app.git('switch', '--quiet', '--create', 'mine');
  await world.succeed('add', '--title', 'First');
  await app.tick();
  await world.succeed('add', '--title', 'Second');
  await leaveRunning();

  upgrade();
  const tick = world.start('tick');
  await expect.poll(() => app.log).toContain('adopted');
  app.agent.release('go');
  expect(await tick.exited).toMatchObject({ exitCode: 0 });

  const [first, second] = app.runs;
  expect([second.outcome.cause, app.agent.calls().length]).toEqual(['delivered', 2]);
  expect(app.git('log', '--format=', '--name-only', `main..${second.branch}`).split(/\s+/).sort()).toEqual([
    'README.md',
    'draft.txt',
    'early.txt',
  ]);
  expect(app.git('diff', '--name-only', 'main', first.branch)).toBe('file-1.txt');
  expect(app.git('status', '--porcelain', '--branch')).toBe('## mine');
  await world.succeed('audit');
});

test('an agent of the earlier version is still ended at its time limit, and its submodule’s edits are kept', async () => {
  const steps = [COMMIT, { write: 'lib/README.md' }, { say: 'at work' }, { hang: true }];
  const { world, app, upgrade, leaveRunning } = await oldInstance({
    script: [{ steps }],
    settings: { RUN_TIMEOUT_SECONDS: 10 },
  });
  writeFileSync(join(world.home, '.gitconfig'), '[protocol "file"]\nallow = always\n');
  app.git(
    '-c',
    'protocol.file.allow=always',
    'submodule',
    'add',
    '--quiet',
    world.github.repo('acme/lib').gitDir,
    'lib',
  );
  app.git('commit', '-qm', 'Add lib');
  app.git('push', '--quiet');
  const issue = app.queue();
  await leaveRunning();

  upgrade();
  await app.tick();

  expect([issue.state, issue.lastComment.body]).toEqual(['ai-paused', expect.stringContaining('ran out of time')]);
  expect((await world.succeed('backups', 'list', '--json')).json).toMatchObject([{ files: ['lib/README.md'] }]);
});

test('the real Claude resumes, in the sandbox, a conversation that it began outside', async () => {
  const commit = { shell: 'echo one > a.txt && git add a.txt && git commit -m One' };
  const model = await modelServer([commit, { shell: 'echo remember-$((6*7))' }]);
  const { world, app, upgrade } = await oldInstance({ settings: { CLAUDE_CMD: CLAUDE, MAX_TURNS: 2 } });
  const { CLAUDE_CONFIG_DIR: _, ...env } = realClaude(join(world.home, '.claude'), model.url).env;
  Object.assign(world.env, env);
  const issue = app.queue();
  await app.tick();

  upgrade();
  model.script([{ text: 'Done.' }]);
  await app.tick();

  expect(issue.state, app.log).toBe('ai-review');
  expect(model.requests.at(-1).toolResults.join()).toContain('remember-42');
});
