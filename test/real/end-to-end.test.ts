// The built CLI with the real agent programs. Only GitHub and the model are simulated.
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFailed, test } from 'vitest';
import { REPORT } from '../support/reports.ts';
import { shown, shownTask } from '../support/socket.ts';
import { machineWith, realClaude } from './support/agents.ts';

const commit = (file, text = 'one') => ({
  shell: `echo ${text} > ${file} && git add ${file} && git commit -m 'Write ${file}'`,
});
const DONE = { text: '<pr-title>Add the letter a</pr-title>\n<pr-body>It was missing.</pr-body>' };
const commitsThenAnswers = ({ toolResults }) => (toolResults.length === 0 ? commit('a.txt') : DONE);

async function supervise(world) {
  const supervisor = await world.supervise();
  onTestFailed(() => console.error(supervisor.output));
}

test('init, then supervise: Claude takes an issue to one pull request, and the checkout is untouched', async () => {
  const { world, model } = await machineWith(commitsThenAnswers);
  world.env.ANTHROPIC_API_KEY = 'sk-ant-made-up';
  const app = await world.init({ settings: { CLAUDE_CMD: 'claude' } });
  app.write('README.md', 'An edit of my own');
  app.write('notes.txt', 'Not for git');
  const checkout = () => [app.git('status', '--porcelain', '--branch'), app.git('rev-parse', 'HEAD'), app.git('diff')];
  const before = checkout();
  const issue = app.queue({ title: 'Need an a' });
  await supervise(world);

  await expect.poll(() => issue.state).toBe('ai-review');
  expect(app.repo.pulls).toMatchObject([{ branch: 'ai/issue-1', title: 'Add the letter a' }]);
  expect(app.repo.files('ai/issue-1')).toEqual(['README.md', 'a.txt']);
  expect(model.requests[1].toolResults[0]).toContain('1 file changed');
  expect(checkout()).toEqual(before);
  expect(app.log).toMatch(/git commit/);
  for (const { headers } of model.requests)
    expect([headers.authorization, headers['x-api-key']]).toEqual(['Bearer made-up-login', undefined]);
});

test('Codex commits, and the sandbox keeps it out of the checkout', async () => {
  const { world, model } = await machineWith([]);
  const app = world.instance({ settings: { CLAUDE_CMD: 'codex' } });
  const outside = join(app.workdir, 'outside.txt');
  model.script([{ shell: `touch '${outside}'` }, commit('a.txt'), DONE]);
  const issue = app.queue();
  await app.tick();

  expect(issue.state, app.log).toBe('ai-review');
  expect(model.requests.at(-1).toolResults).toEqual([
    expect.stringContaining('Read-only file system'),
    expect.stringContaining('1 file changed'),
  ]);
  expect(existsSync(outside)).toBe(false);
  expect(app.repo.pulls).toMatchObject([{ title: 'Add the letter a' }]);
  expect(app.repo.files('ai/issue-1')).toEqual(['README.md', 'a.txt']);
});

test('Claude runs out of turns, pauses, and resumes the same conversation', async () => {
  const { world, model } = await machineWith([commit('a.txt'), { shell: 'echo remember-$((6*7))' }]);
  const app = world.instance({ settings: { CLAUDE_CMD: 'claude', MAX_TURNS: 2 } });
  const issue = app.queue();
  await app.tick();
  expect(issue.state, app.log).toBe('ai-paused');
  expect(app.repo.files('ai/issue-1')).toContain('a.txt');

  const resumedAt = model.requests.length;
  model.script([commit('b.txt'), DONE]);
  await app.tick();
  expect(issue.state, app.log).toBe('ai-review');
  expect(model.requests[resumedAt].toolResults.join()).toContain('remember-42');
  expect(app.repo.files('ai/issue-1')).toEqual(['README.md', 'a.txt', 'b.txt']);
  expect(app.repo.pulls).toHaveLength(1);
  const [one, other] = (await world.succeed('runs', '--json')).json.runs;
  expect(one.costUsd).toBeCloseTo(other.costUsd, 6);
});

test('a usage limit rests one account until its reset while another works, and the issue then finishes', async () => {
  let resetsAt: number | undefined;
  const askedAt = [];
  const { world, model } = await machineWith((request) => {
    if (request.headers.authorization !== 'Bearer made-up-limited') return commitsThenAnswers(request);
    askedAt.push(Date.now());
    resetsAt ??= Math.ceil(Date.now() / 1000) * 1000 + 20_000;
    return Date.now() < resetsAt ? { usageLimit: resetsAt } : commitsThenAnswers(request);
  });
  const instances = [];
  for (const name of ['limited', 'spare']) {
    const { configDir } = realClaude(join(world.home, name), model.url, `made-up-${name}`);
    await world.succeed('accounts', 'add', name, '--config-dir', configDir);
    instances.push(world.instance({ name, settings: { CLAUDE_CMD: 'claude', CLAUDE_ACCOUNT: name, MAX_ATTEMPTS: 1 } }));
  }
  const [limited, spare] = instances;
  const issue = limited.queue();
  await supervise(world);

  await shownTask(limited, issue.number).toMatch(/^todo: limited rests until/);
  await shown(world, ({ accounts }) => accounts.find(({ name }) => name === 'limited')).toSatisfy(
    ({ state, restUntil }) => state === 'resting' && Date.parse(restUntil) === resetsAt,
  );
  const other = spare.queue();
  await expect.poll(() => [issue.state, other.state]).toEqual(['ai-review', 'ai-review']);
  expect(askedAt.filter((at) => at < resetsAt)).toHaveLength(1);
  expect(limited.runs.map(({ attempt }) => attempt)).toEqual([1, 1]);
  expect(limited.repo.pulls).toHaveLength(1);
});

test.for(['GitHub', 'a board'])('on %s, Codex fails Claude’s work, and passes it once it is fixed', async (tracker) => {
  const FINDING = 'a.txt must say fixed, and says draft.';
  const { world, model } = await machineWith(({ api, text, toolResults }) => {
    if (api === 'openai') {
      if (toolResults.length === 0) return { shell: 'cat a.txt' };
      return {
        text: toolResults[0].includes('fixed') ? 'It is right.\n\n**VERDICT: PASS**' : `${FINDING}\n\nVERDICT: FAIL`,
      };
    }
    const word = text.includes(FINDING) ? 'fixed' : 'draft';
    return text.includes(`echo ${word}`) ? DONE : commit('a.txt', word);
  });
  const board = tracker !== 'GitHub';
  const app = await world.init({ board, settings: { CLAUDE_CMD: 'claude', REVIEWER_CMD: 'codex' } });
  await world.succeed('add', '--title', 'Need an a');
  await supervise(world);

  await expect
    .poll(() => app.runs.map((run) => run.phase === 'done' && run.outcome.cause))
    .toEqual(['delivered', 'rejected', 'delivered', 'passed']);
  expect(model.requests.map(({ api }) => api[0]).join('')).toBe('aaooaaoo');
  const [{ branch, task }] = app.runs;
  expect(app.git('show', `${board ? '' : 'origin/'}${branch}:a.txt`)).toBe('fixed');
  if (board) {
    const status = JSON.parse(readFileSync(join(app.boardRoot, 'tasks', task.id, 'status.json'), 'utf8'));
    expect(status.status).toBe('done');
  } else {
    expect([app.repo.issues[0].state, app.repo.pulls.length]).toEqual(['ai-review', 1]);
  }
  await world.succeed('audit');
});

test('Claude summarises a referenced issue, with no tools, for the prompt of the run', async () => {
  const { world, model } = await machineWith([{ text: 'Refunds need a key.' }, commit('a.txt'), DONE]);
  const app = world.instance({ settings: { CLAUDE_CMD: 'claude' } });
  app.repo.open({ title: 'Double refunds', body: 'Seen on retries.' });
  const issue = app.queue({ body: 'Like #1.' });
  await app.tick();

  const [summary, work] = model.requests;
  expect(summary.text).toMatch(/Summarise this issue[\s\S]*Seen on retries/);
  expect(summary.body.tools ?? []).toEqual([]);
  expect(work.text).toContain('Summary: Refunds need a key.');
  expect(issue.state).toBe('ai-review');
});

test('the demo with Claude and no terminal runs to its end, and leaves no folder', async () => {
  const { world } = await machineWith((request) =>
    request.text.includes('You are an independent reviewer') ? { text: 'VERDICT: PASS' } : commitsThenAnswers(request),
  );
  const TMPDIR = join(world.home, 'tmp');
  mkdirSync(TMPDIR);
  const { stdout } = await world.succeed('demo', '--agent', 'claude', { env: { TMPDIR } });

  expect(stdout).toContain('The agent is claude.');
  expect(stdout).toMatch(/web W\d .*reviewer passed/);
  expect(stdout).not.toContain('Under way');
  expect(readdirSync(TMPDIR).filter((name) => name.startsWith('ccloop'))).toEqual([]);
  expect(existsSync(world.ccloopHome)).toBe(false);
});

test('Claude’s report is posted although a Stop hook makes it take one more turn', async () => {
  const { world, model } = await machineWith([{ text: REPORT }, { text: 'Nothing to add.' }]);
  const command = '[ -e .git/asked ] && exit 0; touch .git/asked; echo Check again >&2; exit 2';
  const hooks = { Stop: [{ hooks: [{ type: 'command', command }] }] };
  const app = world.instance({ settings: { CLAUDE_CMD: 'claude' } });
  app.write('.claude/settings.json', JSON.stringify({ hooks }));
  for (const args of [['add', '.claude'], ['commit', '-m', 'Add a Stop hook'], ['push']]) app.git(...args);
  const issue = app.queue({ kind: 'investigate' });
  await app.tick();

  expect(model.requests.at(-1).text).toContain('Check again');
  expect(issue.state, app.log).toBe('ai-review');
  expect(issue.lastComment.body).toContain('One join would fix it.');
});

test('Codex in the sandbox shows its cost while it works, and is charged when it is stopped', async () => {
  const { world } = await machineWith([{ shell: 'touch begun; tail -f begun' }]);
  world.configure({ prices: { 'gpt-6.3-astra': { input: 1000, output: 0 } } });
  const app = world.instance({ settings: { CLAUDE_CMD: 'codex' } });
  const issue = app.queue();
  await supervise(world);
  await shown(world, ({ tasks }) => tasks[0]?.spend).toMatchObject({ turns: 1, estimatedUsd: 1 });
  await world.succeed('stop', '#1');

  await expect.poll(() => issue.state).toBe('ai-stuck');
  expect(issue.lastComment.body).toContain('$1.00 (estimated)');
});
