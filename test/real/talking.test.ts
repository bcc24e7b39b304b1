// Questions, corrections and attaching, with the real agent programs.
import { expect, test } from 'vitest';
import { programPath } from '../../src/processes/programs.ts';
import { terminalFor } from '../support/tmux.ts';
import { machineWith } from './support/agents.ts';

const commit = (file) => ({ shell: `echo one > ${file} && git add ${file} && git commit -m 'Write ${file}'` });
const DONE = { text: '<pr-title>Add search</pr-title>\n<pr-body>With Postgres.</pr-body>' };
const LONG_CALL = { shell: 'sleep 100' };

test.for(['claude', 'codex'])('%s asks, is answered and then corrected, in one conversation', async (agent) => {
  const { world, model } = await machineWith([
    { shell: 'echo remember-$((6*7))' },
    { text: '<question>Postgres or SQLite?</question>' },
  ]);
  const app = world.instance({ settings: { CLAUDE_CMD: agent, MAX_ATTEMPTS: 1 } });
  const issue = app.queue();
  await world.supervise();
  await expect.poll(() => issue.state).toBe('ai-question');

  const answeredAt = model.requests.length;
  model.script([commit('elastic.txt'), LONG_CALL]);
  issue.comment('The first, please');
  await expect.poll(() => app.log).toContain('sleep 100');
  expect(model.requests[answeredAt].text).toMatch(/remember-42[\s\S]*The first, please/);

  const correctedAt = model.requests.length;
  model.script([{ shell: 'git reset -q --hard HEAD~' }, commit('postgres.txt'), DONE]);
  expect((await world.succeed('reply', '1', '--wait', 'STOP, no Elasticsearch')).stdout).toContain('has taken it up');
  await expect.poll(() => issue.state).toBe('ai-review');
  const { text } = model.requests[correctedAt];
  expect(['remember-42', 'elastic.txt', 'STOP, no Elasticsearch'].filter((part) => !text.includes(part))).toEqual([]);
  expect(model.requests.at(-1).text.split('STOP, no Elasticsearch')).toHaveLength(2);
  expect(app.repo.pulls).toMatchObject([{ title: 'Add search' }]);
  expect(app.repo.git('log', '--all', '--format=%s')).not.toContain('elastic');
  expect(new Set(app.runs.map(({ ending }) => ending.session)).size).toBe(1);
});

test.for([
  ['claude', '/exit'],
  ['codex', '/quit'],
])(
  'from the console a person attaches to a live %s, talks, commits and hands it back',
  async ([agent, leave], context) => {
    let step = LONG_CALL;
    const { world, model } = await machineWith(() => step);
    const app = world.instance({ settings: { CLAUDE_CMD: agent } });
    const issue = app.queue();
    await world.supervise();
    await expect.poll(() => app.log).toContain('sleep 100');
    step = { text: 'Noted, blue.' };

    const terminal = await terminalFor(context, [process.execPath, programPath('ccloop'), 'ui'], {
      env: world.env,
      columns: 140,
      rows: 50,
    });
    const enter = async (text) => {
      await terminal.paste(text);
      await terminal.sees(text.slice(1, 30));
      await terminal.press('Enter');
    };
    await terminal.sees('t attach');
    await terminal.press('t');
    await terminal.sees('Attach to app #1?');
    await terminal.press('y');
    await terminal.sees('How to work', /Ran 1 shell command|sleep 100/);
    await enter('Make the button blue');
    await terminal.sees('Noted, blue.');
    await enter('!echo x > hand.txt && git add hand.txt && git commit -m "By hand"');
    await terminal.sees('1 file changed');
    await enter(leave);
    await terminal.sees('[h]and it back');
    const handedBackAt = model.requests.length;
    step = DONE;
    await terminal.type('h\n');
    await terminal.sees('Left app #1.');
    await terminal.press('q');
    expect(await terminal.ended()).toEqual({ code: 0, restored: true });

    await expect.poll(() => issue.state).toBe('ai-review');
    expect(app.repo.git('log', '--format=%s', 'main..ai/issue-1')).toBe('By hand');
    expect(model.requests[handedBackAt].text).toContain('Make the button blue');
  },
);
