// What the agent says at its end, and what becomes of the pull request's text.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scenario } from '../support/scenario.ts';
import { call } from '../support/socket.ts';

const proposes = (title, body) => ({ final: `<pr-title>${title}</pr-title>\n<pr-body>\n${body}\n</pr-body>` });

test('an agent’s doubts are published with its work', async () => {
  const world = await scenario();
  const app = world.instance({
    script: [{ steps: [{ write: 'a.txt' }, { final: 'Not finished. Postgres or SQLite?' }] }],
  });
  const issue = app.queue();
  await app.tick();
  for (const { body } of [issue.lastComment, app.repo.pulls[0]]) expect(body).toContain('Postgres or SQLite?');
});

test('a task that needs no change goes to review with the reason, and feedback can still get one', async () => {
  const world = await scenario();
  const app = world.instance({
    script: [
      { nth: 1, steps: [{ write: 'repro.sh' }, { final: '<no-change>Fixed in 1.2.</no-change>' }] },
      { steps: [{ commit: 'a.txt' }] },
    ],
  });
  const issue = app.queue();
  await app.tick();
  expect([issue.state, app.repo.branches]).toEqual(['ai-review', ['main']]);
  expect(issue.lastComment.body).toMatch(/No change is needed[\s\S]*Fixed in 1\.2\./);

  issue.comment('Please add a test for it all the same.');
  await app.pass();
  expect(app.repo.pulls).toHaveLength(1);
});

test('on a board, a task that needs no change can be accepted', async () => {
  const world = await scenario();
  const app = world.instance({ board: true, script: [{ steps: [{ final: '<no-change>Fixed in 1.2.</no-change>' }] }] });
  const { task } = (await world.succeed('add', '--title', 'Fix the login', '--json')).json;
  await app.tick();
  expect((await world.succeed('status')).stdout).toContain('No change is needed');
  await world.supervise();
  await call(world, 'act', { type: 'accept', instance: 'app', task });
  expect(JSON.parse(readFileSync(join(app.boardRoot, 'tasks', task, 'status.json'), 'utf8')).status).toBe('done');
});

test('a pull request follows the template, and keeps a proposal that a later run does not repeat', async () => {
  const world = await scenario();
  const template = '## What\r\n<!-- Say it -->\r\n\r\n## Checklist\r\n- [ ] Docs\r\n';
  const app = world.instance({
    script: [
      { nth: 1, steps: [{ commit: 'a.txt' }, proposes('Mend the login', '## What\nIt works.')] },
      { steps: [{ commit: 'fixed' }] },
    ],
    files: { '.github/PULL_REQUEST_TEMPLATE.md': template },
    policy: { TEST_COMMAND: 'test ! -e a.txt -o -e fixed' },
  });
  app.queue();
  await app.tick();
  await app.pass();
  expect(app.agent.calls()[0].prompt).toContain('## What\n<!-- Say it -->');
  expect(app.repo.pulls).toMatchObject([
    {
      title: 'Mend the login',
      body: expect.stringMatching(/^## What\nIt works.\n\n## Checklist\n- \[ \] Docs\n\nTests: /),
    },
  ]);
});
