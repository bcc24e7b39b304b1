// Gemini CLI and OpenCode. Each takes seconds to start, so one test goes a long way.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, onTestFailed, test, vi } from 'vitest';
import { programPath } from '../../src/processes/programs.ts';
import { terminalFor } from '../support/tmux.ts';
import { machineWith } from './support/agents.ts';

vi.setConfig({ testTimeout: 600_000 });
const eventually = (read) => expect.poll(read, { timeout: 120_000 });

const AGENTS = [
  { agent: 'gemini', api: 'gemini', key: 'made-up-gemini-key', leave: '/quit', replyUsd: 0.00175 },
  { agent: 'opencode', api: 'chat', key: 'made-up-opencode-key', leave: '/exit', replyUsd: 0.0012 },
];
const commit = (file) => ({ shell: `echo one > ${file} && git add ${file} && git commit -m 'Write ${file}'` });
const DONE = { text: '<pr-title>Add search</pr-title>\n<pr-body>With Postgres.</pr-body>' };
const LONG_CALL = { shell: 'touch "$SHARED/busy"; sleep 280' };
const FIND_LOGINS = {
  shell: 'cat ~/.claude/.credentials.json ~/.codex/auth.json ~/.gemini/.env ~/.local/share/opencode/auth.json; env',
};
const loginsIn = (text) => [...new Set(text.match(/made-up-(?:login|\w+-key)/g))];

test.for(AGENTS)('$agent asks, is answered, corrected and taken over, in one conversation', async (row, context) => {
  const { agent, key, leave, replyUsd } = row;
  const { world, model } = await machineWith([
    FIND_LOGINS,
    { shell: 'echo remember-$((6*7))' },
    { text: '<question>Postgres or SQLite?</question>' },
  ]);
  const app = world.instance({ settings: { CLAUDE_CMD: agent, MAX_ATTEMPTS: 1 } });
  onTestFailed(() => console.error(app.log));
  const busy = join(world.shared, 'busy');
  const issue = app.queue();
  await world.supervise();
  await eventually(() => issue.state).toBe('ai-question');
  expect(JSON.stringify(model.requests[0].headers)).toContain(key);
  expect(loginsIn(model.requests[1].toolResults[0])).toEqual([key]);
  expect(app.log).toContain('remember-42');
  expect(app.runs[0].ending.spend).toMatchObject({ inputTokens: 3000, costUsd: expect.closeTo(3 * replyUsd, 6) });

  const answeredAt = model.requests.length;
  model.script([commit('elastic.txt'), LONG_CALL]);
  issue.comment('The first, please');
  await eventually(() => existsSync(busy)).toBe(true);
  expect(model.requests[answeredAt].text).toMatch(/remember-42[\s\S]*The first, please/);

  const correctedAt = model.requests.length;
  rmSync(busy);
  model.script([{ shell: 'git reset -q --hard HEAD~' }, commit('postgres.txt'), LONG_CALL]);
  await world.succeed('reply', '1', 'STOP, no Elasticsearch');
  await eventually(() => existsSync(busy)).toBe(true);
  expect(model.requests[correctedAt].text).toMatch(/remember-42[\s\S]*elastic\.txt[\s\S]*STOP, no Elasticsearch/);

  model.script([{ text: 'Noted, blue.' }]);
  const terminal = await terminalFor(context, [process.execPath, programPath('ccloop'), 'attach', '1'], {
    env: world.env,
    columns: 140,
    rows: 50,
  });
  const sees = (text) => eventually(() => terminal.screen()).toContain(text);
  const enter = async (text) => {
    await terminal.type(text);
    await sees(text);
    // Gemini takes an Enter that follows other keys at once for a pasted line break.
    await setTimeout(500);
    await terminal.press('Enter');
  };
  await sees('Write postgres.txt');
  await enter('Make the button blue');
  await sees('Noted, blue.');
  await enter(leave);
  await sees('[h]and it back');
  const handedBackAt = model.requests.length;
  model.script([DONE]);
  await terminal.type('h\n');
  expect(await terminal.ended()).toEqual({ code: 0, restored: true });

  await eventually(() => issue.state).toBe('ai-review');
  expect(model.requests[handedBackAt].text).toContain('Make the button blue');
  expect(app.repo.pulls).toMatchObject([{ title: 'Add search' }]);
  expect(app.repo.files('ai/issue-1')).toEqual(['README.md', 'postgres.txt']);
  expect(new Set(app.runs.map(({ ending }) => ending.session)).size).toBe(1);
});

test.for(AGENTS)('$agent reviews Claude’s work at a level that needs another family', async ({ agent, api, key }) => {
  const { world, model } = await machineWith([
    FIND_LOGINS,
    commit('a.txt'),
    DONE,
    { shell: 'cat a.txt' },
    { text: 'It is right.\n\nVERDICT: PASS' },
  ]);
  const settings = { CLAUDE_CMD: 'claude', REVIEWER_CMD: agent, AGENT_LEVEL: 'L3', REVIEWER_LEVEL: 'L3' };
  const app = await world.init({ settings });
  onTestFailed(() => console.error(app.log));
  expect((await world.succeed('doctor')).stdout).not.toMatch(/WARN +app +login/);
  const issue = app.queue({ labels: ['ai-level:L3'] });
  await world.supervise();

  await eventually(() => issue.state).toBe('ai-review');
  expect(issue.lastComment.body).toContain('passed commit');
  expect(model.requests.map((request) => request.api)).toEqual([...Array(3).fill('anthropic'), api, api]);
  expect(model.requests[1].toolResults[0]).not.toContain(key);
  expect(model.requests.at(-1).toolResults).toEqual([expect.stringContaining('one')]);
});

test.for(AGENTS)('$agent by key, with no sandbox: a silent 429 and a 401 spend no attempt', async ({ agent }) => {
  const { world, model } = await machineWith([
    { text: 'Refunds need a key.' },
    { shell: `env; ${commit('a.txt').shell}` },
    { status: 429, headers: { 'retry-after': '3600' } },
  ]);
  await world.succeed('accounts', 'add', 'default', '--api-key-env', 'SCRIPTED_API_KEY');
  const keys = { SCRIPTED_API_KEY: 'made-up-account-key', CODEX_API_KEY: 'made-up-codex-key' };
  const limits = { MAX_ATTEMPTS: 1, STALL_TIMEOUT_SECONDS: 25 };
  const app = world.instance({ settings: { CLAUDE_CMD: agent, SANDBOX: 'off', ...keys, ...limits } });
  onTestFailed(() => console.error(app.log));
  app.repo.open({ title: 'Double refunds', body: 'Seen on retries.' });
  const issue = app.queue({ body: 'Like #1.' });
  const endings = () => app.runs.map(({ attempt, ending }) => [attempt, ending.kind]);
  await app.tick();

  const [summary, work, next] = model.requests;
  expect(JSON.stringify(summary.body.tools ?? [])).not.toMatch(/"name":"(?:bash|run_shell_command|write\w*)"/);
  expect(work.text).toContain('Summary: Refunds need a key.');
  expect(loginsIn(JSON.stringify([work.headers, next.toolResults]))).toEqual(['made-up-account-key']);
  expect(endings()).toEqual([[1, 'outage']]);
  expect((await world.succeed('accounts')).stdout).toMatch(/resting.*provider unavailable/);

  model.script([{ status: 401 }]);
  await world.succeed('accounts', 'resume', 'default');
  await app.tick();
  expect(endings()).toEqual([
    [1, 'outage'],
    [1, 'login-lost'],
  ]);
  expect((await world.succeed('accounts')).stdout).toMatch(/parked.*login lost/);
  expect(issue.state).toBe('ai-paused');
});
