import { expect, test } from 'vitest';
import { scenario } from '../support/scenario.ts';

async function ticked(options) {
  const world = await scenario();
  const app = world.instance(options);
  const issue = app.queue({ title: 'Fix the login' });
  await app.tick();
  const backups = async () => (await world.ccloop('backups', 'list', '--json')).json;
  return { world, app, issue, backups };
}

test('failing tests push and pause, and the resumed conversation gets their output', async () => {
  const { app, issue } = await ticked({
    script: [{ nth: 1, steps: [{ commit: 'a.txt' }, { write: 'fixed' }] }, { steps: [{ commit: 'fixed' }] }],
    policy: { TEST_COMMAND: 'test ! -f a.txt -o -f fixed || { echo expected 3, got 4; exit 1; }' },
  });
  expect(issue.state).toBe('ai-paused');
  expect(app.repo.files('ai/issue-1')).toContain('a.txt');
  expect(app.repo.pulls).toEqual([]);

  await app.pass();

  const [first, second] = app.agent.calls();
  expect(second).toMatchObject({ resumed: true, session: first.session, cwd: first.cwd });
  expect(second.prompt).toMatch(/^expected 3, got 4[\s\S]*removed first: `fixed`/m);
  expect(issue.state).toBe('ai-review');
});

test('an interrupted run with commits is pushed and paused, and its owner gets its edits back', async () => {
  const { world, app, issue } = await ticked({
    script: [
      { nth: 1, steps: [{ commit: 'a.txt' }, { write: 'draft.txt', content: 'half' }, { end: 'max-turns' }] },
      { resumed: true, steps: [{ end: 'stale-session' }] },
      { steps: [{ shell: 'git add draft.txt && git commit -qm Finish' }] },
    ],
  });
  expect(issue.state).toBe('ai-paused');
  expect(issue.lastComment.body).toMatch(/out of turns[\s\S]*backup `\d+-\d+-\w+`: `draft.txt`/);
  const other = world.machine('b').instance();
  await other.pass();
  expect(other.agent.calls()).toEqual([]);

  await app.pass();

  expect(app.agent.calls().map(({ resumed }) => resumed)).toEqual([false, true, false]);
  expect(app.repo.file('ai/issue-1', 'draft.txt')).toBe('half');
  expect(issue.state).toBe('ai-review');
});

test('an interrupted run with no commit is stuck, with its last words and a backup', async () => {
  const steps = [{ write: 'draft.txt' }, { say: 'Nearly there' }, { end: 'crash' }];
  const { app, issue, backups } = await ticked({ script: [{ steps }] });

  expect(issue.state).toBe('ai-stuck');
  expect(issue.lastComment.body).toContain('Nearly there');
  expect(await backups()).toMatchObject([{ task: '1', files: ['draft.txt'] }]);
  expect(app.repo.branches).toEqual(['main']);
});

test('ccloop commits what the agent left, less secrets and links that point outside', async () => {
  const steps = [{ write: 'a.txt' }, { write: '.env', content: 'KEY=hunter2' }, { shell: 'ln -s /usr node_modules' }];
  const { app, issue } = await ticked({ script: [{ steps: [...steps, { deny: 'Bash' }] }] });

  expect(app.repo.files('ai/issue-1')).toEqual(['README.md', 'a.txt']);
  expect(app.repo.pulls).toMatchObject([{ title: 'Fix the login' }]);
  expect(issue.lastComment.body).toContain('Left out of the commit: `.env`, `node_modules`');
  expect(issue.lastComment.body).toMatch(/denied.*Bash/);
});

test('an agent that falls silent is ended, with the descendants that left its group', async () => {
  const { app, issue } = await ticked({
    script: [{ steps: [{ commit: 'a.txt' }, { orphan: true }, { hang: true }] }],
    settings: { STALL_TIMEOUT_SECONDS: 3 },
  });

  expect(issue.state).toBe('ai-paused');
  expect(issue.lastComment.body).toContain('stalled');
  await expect.poll(() => app.agent.running()).toEqual([]);
});

test('a usage limit spends no attempt: the account rests and the issue goes back', async () => {
  const { world, app, issue } = await ticked({
    script: [{ nth: 1, steps: [{ end: 'usage-limit' }] }, { steps: [{ commit: 'a.txt' }] }],
    settings: { MAX_ATTEMPTS: 1 },
  });
  expect(issue.state).toBe('ai-todo');
  const from = world.github.requests.length;
  await app.pass();
  expect(world.github.tally(from).writes).toBe(0);
  expect((await world.ccloop('status')).stdout).toMatch(/default rests until/);

  await world.succeed('accounts', 'resume', 'default');
  await app.pass();

  expect(issue.state).toBe('ai-review');
  expect(app.repo.pulls).toMatchObject([{ branch: 'ai/issue-1' }]);
});

test('a lost login with edits pauses the issue and parks the account, and no other issue is touched', async () => {
  const { world, app, issue } = await ticked({ script: [{ steps: [{ write: 'draft.txt' }, { end: 'login-lost' }] }] });
  const next = app.queue();

  await app.pass();

  expect(issue.state).toBe('ai-paused');
  expect(next).toMatchObject({ state: 'ai-todo', comments: [] });
  expect((await world.ccloop('accounts', 'list', '--json')).json).toMatchObject([{ name: 'default', state: 'parked' }]);
});

test('MAX_ATTEMPTS runs without a delivery make a dead letter, which a person’s label starts afresh', async () => {
  const { app, issue } = await ticked({
    script: [{ nth: [1, 2], steps: [{ commit: 'a.txt' }, { end: 'crash' }] }, { steps: [{ commit: 'b.txt' }] }],
    settings: { MAX_ATTEMPTS: 2 },
  });
  await app.pass();
  await app.pass();
  expect(issue.state).toBe('ai-stuck');
  expect(issue.lastComment.body).toContain('dead letter after 2 runs');
  expect(app.agent.calls()).toHaveLength(2);

  issue.label('ai-todo');
  await app.pass();

  expect(issue.labels).toEqual(['ai-review']);
  expect(app.repo.files('ai/issue-1-2')).toEqual(['README.md', 'b.txt']);
  expect(app.repo.log('ai/issue-1')).toHaveLength(2);
});

test('a retry waits out its delay, and says so', async () => {
  const script = [{ steps: [{ commit: 'a.txt' }, { end: 'crash' }] }];
  const { app } = await ticked({ script, settings: { RETRY_DELAY_SECONDS: 600 } });

  expect((await app.tick('--dry-run')).stdout).toMatch(/#1 +wait .*next try at/);
});

test('a refused push keeps the commits, and unpausing repeats only the push', async () => {
  const world = await scenario();
  const app = world.instance({ script: [{ steps: [{ commit: 'a.txt' }] }] });
  app.repo.hook('pre-receive', 'echo workflows may not be changed; exit 1');
  const issue = app.queue();
  await app.tick();
  expect(issue.state).toBe('ai-stuck');
  expect(issue.lastComment.body).toMatch(/workflows may not be changed[\s\S]*unpause/);

  app.repo.hook('pre-receive', 'exit 0');
  await world.succeed('unpause', 'app', 1);
  await app.pass();

  expect(issue.state).toBe('ai-review');
  expect(app.repo.files('ai/issue-1')).toContain('a.txt');
  expect(app.agent.calls()).toHaveLength(1);
});

test.for([
  ['codex', (agent) => ({ CLAUDE_CMD: agent.codex })],
  ['command', (agent) => ({ CLAUDE_CMD: agent.plain, AGENT_KIND: 'command' })],
])('a %s agent delivers too', async ([kind, settingsOf]) => {
  const world = await scenario();
  const app = world.instance({ script: [{ steps: [{ write: 'a.txt' }] }] });
  app.set(settingsOf(app.agent));
  const issue = app.queue();

  await app.tick();

  expect(app.agent.calls()).toMatchObject([{ kind }]);
  expect(issue.state).toBe('ai-review');
});
