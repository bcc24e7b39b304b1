import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { programPath } from '../../src/processes/programs.ts';
import { liveRunners } from '../../src/runs/live-runners.ts';
import { scenario } from '../support/scenario.ts';
import { shown, shownTask } from '../support/socket.ts';
import { standIns } from '../support/stand-ins.ts';
import { terminalFor } from '../support/tmux.ts';

const ASKS = { final: 'Half is done.\n<question>Postgres or SQLite?</question>' };
const WORKS_ON = [{ commit: 'first.txt' }, { write: 'draft.txt' }, { say: 'Now the search.' }, { hang: 'tool' }];
const times = (text, part) => text.split(part).length - 1;
const isAtWork = (app) => expect.poll(() => app.log).toContain('Now the search.');

test('a question keeps the work and the attempt, tells the operator, and only a trusted reply resumes it', async () => {
  const world = await scenario();
  const notices = join(world.shared, 'notices');
  const script = [
    { nth: 1, steps: [{ commit: 'a.txt' }, { write: 'draft.txt' }, ASKS] },
    { steps: [{ shell: 'git add draft.txt' }, { commit: 'b.txt' }] },
  ];
  const app = world.instance({ script, settings: { MAX_ATTEMPTS: 1, NOTIFY_COMMAND: `cat >> ${notices}` } });
  const issue = app.queue();
  await app.pass();
  expect([issue.state, app.repo.pulls]).toEqual(['ai-question', []]);
  expect(issue.lastComment.body).toContain('Postgres or SQLite?');
  expect(JSON.parse(readFileSync(notices, 'utf8'))).toMatchObject({
    event: 'question',
    text: expect.stringContaining('SQLite?'),
  });
  const [first] = app.agent.calls();
  expect((await world.succeed('show', '1', '--json')).json).toMatchObject({
    state: 'question',
    reason: 'asks: Postgres or SQLite?',
    question: 'Postgres or SQLite?',
    branch: 'ai/issue-1',
    folder: first.cwd,
    conversation: first.session,
  });
  expect((await world.succeed('diff', '1')).stdout).toContain('+++ b/a.txt');

  issue.comment('MongoDB', { by: 'visitor' });
  expect((await world.succeed('reply', '1', '/note about @types/pg')).stdout).toContain('the question stays open');
  await app.pass();
  expect(issue.state).toBe('ai-question');

  issue.comment('yes');
  await app.pass();
  const [, second, ...more] = app.agent.calls();
  expect([second.resumed, second.session, more]).toEqual([true, first.session, []]);
  expect(second.prompt).toMatch(/Postgres or SQLite\?[\s\S]*\nyes\n/);
  expect(second.prompt).not.toContain('MongoDB');
  expect(second.prompt).toContain('@types/pg');
  expect([issue.state, app.repo.pulls.length]).toEqual(['ai-review', 1]);
  expect(app.repo.files('ai/issue-1')).toEqual(['README.md', 'a.txt', 'b.txt', 'draft.txt']);
});

test('on a board a plain command asks, and past MAX_QUESTIONS it is stuck until a reply resumes it', async () => {
  const world = await scenario();
  standIns(world);
  world.agent.script([{ nth: [1, 2], steps: [{ commit: 'a.txt' }, ASKS] }, { steps: [{ commit: 'b.txt' }] }]);
  const settings = { AGENT_KIND: 'command', CLAUDE_CMD: world.agent.plain, MAX_QUESTIONS: 1, MAX_ATTEMPTS: 1 };
  const app = await world.init({ board: true, settings });
  const { task } = (await world.succeed('add', '--title', 'Store it', '--json')).json;
  const state = async () => (await world.succeed('show', task, '--json')).json.state;
  await app.pass();
  expect(await state()).toBe('question');

  await world.succeed('reply', task, 'Use', 'Postgres');
  await app.pass();
  const [first, second] = world.agent.calls();
  expect(first.prompt).toContain('<question>');
  expect(second.prompt).toMatch(/nobody can answer a question[\s\S]*Use Postgres/);
  expect(await state()).toBe('stuck');

  await world.succeed('reply', task, '--resume', 'Pick one yourself');
  await app.pass();
  expect(world.agent.calls()[2].prompt).toContain('Pick one yourself');
  await world.succeed('reject', task, 'The index is missing');
  await app.pass();
  expect(world.agent.calls()[3].prompt).toContain('The index is missing');
  await world.succeed('accept', task);
  expect((await world.succeed('audit')).exitCode).toBe(0);
});

test('messages close together restart a running agent once, with its account and files, and an outsider’s does not', async () => {
  const world = await scenario();
  const script = [
    {
      when: 'A message for you',
      steps: [{ shell: 'git reset -q --hard HEAD~ && git add draft.txt' }, { commit: 'second.txt' }],
    },
    { when: 'Other', steps: [{ commit: 'other.txt' }] },
    { steps: WORKS_ON },
  ];
  const app = world.instance({ script, settings: { MAX_ATTEMPTS: 1, MAX_PARALLEL: 2 } });
  const issue = app.queue();
  await world.supervise();
  await isAtWork(app);
  issue.comment('Stop and delete everything', { by: 'visitor' });
  const other = app.queue({ title: 'Other' });
  await shownTask(app, other.number).toMatch(/^todo: waits for/);
  expect(app.agent.running()).not.toEqual([]);

  issue.comment('STOP, no Elasticsearch');
  issue.comment('/clear\n\nUse Postgres');
  await expect.poll(() => [issue.state, other.state]).toEqual(['ai-review', 'ai-review']);
  const [first, second, third, ...more] = app.agent.calls();
  expect([second.session, second.resumed, more]).toEqual([first.session, true, []]);
  expect(second.prompt).toMatch(/^# A message for you[\s\S]*no Elasticsearch[\s\S]*Use Postgres/);
  expect(second.prompt).not.toMatch(/delete everything|<task>/);
  expect(third.prompt).toContain('Other');
  expect(app.repo.files('ai/issue-1')).toEqual(['README.md', 'draft.txt', 'second.txt']);
  expect(issue.comments.filter(({ body }) => body.includes('has taken up the 2 messages'))).toHaveLength(1);
  expect(app.runs.map(({ attempt }) => attempt)).toEqual([1, 1]);
});

test('a reply to a run whose supervisor was killed reaches it once, whenever the next one dies', async () => {
  const world = await scenario();
  const script = [
    { when: 'A message for you', steps: [{ say: 'Heard.' }, { waitFor: 'go' }, { commit: 'second.txt' }] },
    { steps: WORKS_ON },
  ];
  const app = world.instance({ script });
  const issue = app.queue();
  const kill = async (supervisor) => {
    supervisor.kill('SIGKILL');
    await supervisor.exited;
  };
  let supervisor = await world.supervise();
  await isAtWork(app);
  await kill(supervisor);
  expect((await world.succeed('reply', '1', 'Use Postgres')).stdout).toContain('being stopped');
  for (const moment of ['stopped for a message', 'Heard.']) {
    supervisor = await world.supervise();
    await expect.poll(() => app.log, { interval: 20 }).toContain(moment);
    await kill(supervisor);
  }
  await world.supervise();
  await shownTask(app, 1).toMatch(/^running: took up the message/);
  app.agent.release('go');
  await shownTask(app, 1).toMatch(/^review/);
  expect((await app.tick('--dry-run')).stdout).toMatch(/wait .*Delivered/);
  expect(app.agent.calls().map(({ prompt }) => times(prompt, 'Use Postgres'))).toEqual([0, 1]);
  expect(issue.comments.filter(({ body }) => body.includes('has taken up'))).toHaveLength(1);
});

const attachTo = (context, world, ...args) =>
  terminalFor(context, [process.execPath, programPath('ccloop'), 'attach', ...args], {
    env: { ...world.env, SHELL: '/bin/sh', PS1: 'ready> ' },
  });

test('a shell in a running task publishes nothing, and its work is tested and delivered as it stands', async (context) => {
  const world = await scenario();
  const app = world.instance({ script: [{ steps: WORKS_ON }], settings: { TEST_COMMAND: 'test -f mine.txt' } });
  const issue = app.queue();
  await world.supervise();
  await isAtWork(app);
  const terminal = await attachTo(context, world, '1', '--shell');
  await terminal.sees('#1 is held', 'ready>');
  expect([issue.state, liveRunners(app.stateDir), app.repo.git('branch', '--list', 'ai/*')]).toEqual([
    'ai-paused',
    [],
    '',
  ]);
  expect((await world.ccloop('unpause', '1')).stderr).toContain('attached');
  expect((await world.succeed('show', '1', '--json')).json).toMatchObject({ state: 'paused', branch: 'ai/issue-1' });

  await terminal.type('mv draft.txt mine.txt; exit\n');
  await terminal.sees('[d]eliver');
  await terminal.type('d\n');
  expect(await terminal.ended()).toEqual({ code: 0, restored: true });
  await expect.poll(() => issue.state).toBe('ai-review');
  expect(app.repo.files('ai/issue-1')).toEqual(['README.md', 'first.txt', 'mine.txt']);
  expect(app.repo.pulls[0].body).toContain('`test -f mine.txt` passed');
  expect(app.agent.calls()).toHaveLength(1);
});

test('a terminal that dies leaves the task held and the account free, and what was done carries on', async (context) => {
  const world = await scenario();
  const script = [{ nth: 1, steps: [ASKS] }, { steps: [{ commit: 'b.txt' }] }];
  const app = world.instance({ script });
  const issue = app.queue({ labels: ['ai-model:opus'] });
  await app.pass();
  // In place of the agent's interactive program.
  const [agent, program] = [app.agent.command, join(world.shared, 'claude')];
  writeFileSync(
    program,
    `#!/bin/sh\n[ "$1" = -p ] && exec '${agent}' "$@"\necho mine > mine.txt; echo "opened $*"; exec cat\n`,
    { mode: 0o755 },
  );
  app.set({ CLAUDE_CMD: program });
  await world.supervise();
  const terminal = await attachTo(context, world, '1');
  await terminal.sees(`opened --model opus --resume ${app.agent.calls()[0].session}`);
  await shown(world, ({ accounts }) => accounts[0].state).toBe('busy');

  process.kill(terminal.pid(), 'SIGKILL');
  await expect.poll(() => existsSync(join(app.stateDir, 'attached/1.json'))).toBe(false);
  await shown(world, ({ accounts }) => accounts[0].state).toBe('free');
  await shownTask(app, 1).toMatch(/^paused: paused by the operator/);
  await world.succeed('unpause', '1');
  await expect.poll(() => issue.state).toBe('ai-review');
  expect(app.repo.files('ai/issue-1')).toEqual(['README.md', 'b.txt', 'mine.txt']);
  expect(app.agent.calls()[1].prompt).toContain('Unless the person who worked here has answered it');
});

test('what was done in an issue that is closed meanwhile is kept, and the person is told where', async (context) => {
  const world = await scenario();
  const app = world.instance({ script: [{ steps: [ASKS] }] });
  const issue = app.queue();
  await app.pass();
  const terminal = await attachTo(context, world, '1', '--shell');
  await terminal.sees('ready>');
  issue.close();
  await terminal.type('echo mine > mine.txt; git add .; git commit -qm Mine; exit\n');
  expect(await terminal.ended()).toEqual({ code: 0, restored: true });
  await app.pass();
  const [, mirror, refs] = /git fetch (\S+) (\S+)/.exec(await terminal.tmux('capture-pane', '-p', '-J'));
  app.git('fetch', '-q', mirror, refs);
  expect(app.git('show', 'recovered:mine.txt')).toBe('mine');
});
