// The built console in tmux on a real supervisor: each key, down to its effect on the tracker or the disk.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPORT, suggestions } from '../support/reports.ts';
import { scenario } from '../support/scenario.ts';
import { terminalFor } from '../support/tmux.ts';
import { CLI, WIDE } from './console.ts';

const consoleOn = (context, { env }, size = WIDE) =>
  terminalFor(context, [process.execPath, CLI, 'ui'], { env, ...size });

test('a stuck issue is reopened with r and y, logs while its agent runs, and reaches review', async (context) => {
  const world = await scenario();
  const app = world.instance({
    script: [
      { nth: 1, steps: [{ final: 'I found nothing to change.' }] },
      { nth: 2, steps: [{ say: '正在修复' }, { waitFor: 'go' }, { commit: 'a.txt', content: 'fixed\n' }] },
      { steps: [{ final: 'Yes, on Safari too.' }] },
    ],
  });
  const issue = app.queue({ title: 'Fix the login' });
  await world.supervise();
  const terminal = await consoleOn(context, world, { columns: 80, rows: 24 });
  await terminal.sees(/▸ stuck +app +#1 +Fix the login/, 'r reopen');

  await terminal.press('r');
  await terminal.sees('Reopen app #1?');
  await terminal.press('y');
  await terminal.sees(/▸ running +app +#1/, '正在修复', 'Running 1');
  expect([issue.state, app.agent.calls()[1].endedAt]).toEqual(['ai-running', undefined]);

  app.agent.release('go');
  await terminal.sees(/▸ ready +app +#1/, /PR +#2/, 'c reply');
  expect([issue.state, app.repo.pulls.length]).toEqual(['ai-review', 1]);

  await terminal.press('d');
  await terminal.sees('+fixed');
  await terminal.press('Escape');
  await terminal.sees('c reply');
  await terminal.press('c', 'Does it work on Safari?', 'Enter');
  await expect.poll(() => issue.lastComment.body).toContain('Yes, on Safari too.');
  expect(app.agent.calls()[2].prompt).toContain('Does it work on Safari?');

  const base = app.repo.commit('main', { 'new.txt': 'x' });
  await terminal.resize(160, 48);
  await terminal.sees(/▸ ready +app +#1/, 'Yes, on Safari too.', 'S sync');
  await terminal.press('S');
  await terminal.sees('Sync PR #2 with main');
  await expect.poll(() => app.repo.git('merge-base', 'main', app.repo.pulls[0].branch)).toBe(base);

  await terminal.press('5');
  await terminal.sees('By day', /app #1/);
  await terminal.press('G', 'Enter');
  await terminal.sees('Prompt', 'Fix the login');
});

test('pause, unpause and stop act on a live run, and its backup is restored and deleted', async (context) => {
  const world = await scenario();
  const steps = [{ write: 'draft.txt', content: 'half done\n' }, { say: 'busy in call {{call}}' }, { hang: true }];
  const app = world.instance({ script: [{ steps }] });
  const issue = app.queue();
  await world.supervise();
  const terminal = await consoleOn(context, world);

  await terminal.sees('busy in call 1', 'p pause');
  await terminal.press('p');
  await terminal.sees(/▸ paused/, 'paused by the operator', 'u unpause');
  expect(issue.state).toBe('ai-paused');
  await terminal.press('u');
  await terminal.sees('busy in call 2', 'x stop');
  await terminal.press('x');
  await terminal.sees('Stop app #1?');
  await terminal.press('y');
  await terminal.sees(/▸ stuck/);
  expect(issue.state).toBe('ai-stuck');

  await terminal.press('b');
  await terminal.sees('Backups of app #1', '1 of 2', '+half done');
  await terminal.press('r', 'C-u', '~/back', 'Enter');
  await terminal.sees('Restore the backup of app #1?');
  await terminal.press('y');
  await terminal.sees('Restored 1 file');
  expect(readFileSync(join(world.home, 'back/draft.txt'), 'utf8')).toBe('half done\n');

  await terminal.press('x');
  await terminal.sees('Delete the backup of app #1?');
  await terminal.press('y');
  const [, id] = /Deleted backup (\S+)\./.exec(await terminal.sees('Deleted backup', '1 of 1'));
  expect(existsSync(join(app.stateDir, 'artifacts/dirty-worktree-backups', id))).toBe(false);
});

test('a new task, its follow-up issues and an unblock reach GitHub', async (context) => {
  const world = await scenario();
  const script = [{ steps: [{ final: `${REPORT}\n\n${suggestions()}` }] }];
  const app = world.instance({ script, settings: { MAX_OPEN_REVIEWS: 1 } });
  const blocked = app.queue({ body: '<!-- ccloop:depends [{"type":"issue","number":99,"state":"closed"}] -->' });
  await world.supervise();
  const terminal = await consoleOn(context, world);
  await terminal.sees(/▸ blocked/, '#99 does not exist');

  await terminal.press('n', '为什么这么慢', 'Tab', 'Look.', 'Tab', 'Tab', 'Right', 'Enter');
  await terminal.sees(/▸ review +app +#2 +为什么这么慢/, 'Follow-ups', 'f follow-ups');
  expect(app.repo.issue(2).labels.toSorted()).toEqual(['ai-review', 'ai-task:test']);

  await terminal.press('f', 'C-u', '2', 'Enter');
  await terminal.sees(/todo +app +#3 +Measure it again .*held back/);
  expect(app.repo.issues).toHaveLength(3);

  await terminal.select('#1');
  await terminal.press('u');
  await expect.poll(() => blocked.state).toBe('ai-todo');
});

test('an instance is ticked, paused and unpaused, and a parked account is resumed', async (context) => {
  const world = await scenario();
  const script = [{ nth: 1, steps: [{ end: 'billing' }] }, { steps: [{ commit: 'a.txt' }] }];
  const app = world.instance({ script, settings: { POLL_INTERVAL_SECONDS: 1_000_000 } });
  await world.supervise();
  const terminal = await consoleOn(context, world);
  await terminal.sees('Label an issue ai-todo');
  await terminal.press('2');
  await terminal.sees(/▸ app +ok/);

  await terminal.press('p');
  await terminal.sees(/▸ app +paused/);
  expect(existsSync(join(app.stateDir, 'paused.json'))).toBe(true);
  await terminal.press('u');
  await terminal.sees(/▸ app +ok/);

  const issue = app.queue();
  await terminal.press('t', '3');
  await terminal.sees(/▸ default +parked/);
  await terminal.press('u');
  await expect.poll(() => issue.state).toBe('ai-review');
});

test('a board’s task is rejected, fixed and accepted', async (context) => {
  const world = await scenario();
  const app = await world.init({ board: true, script: [{ steps: [{ commit: 'file-{{call}}.txt' }] }] });
  const { task } = (await world.succeed('add', '--title', 'Need a file', '--json')).json;
  const terminal = await consoleOn(context, world);
  await terminal.sees('No supervisor is running.');

  await terminal.press('s');
  await terminal.sees(/▸ review/, 'R reject');
  await terminal.press('R', 'It needs a second file.', 'Enter');
  await terminal.sees('file-2.txt', /▸ review/, 'a accept');
  expect(app.agent.calls()[1].prompt).toContain('It needs a second file.');

  await terminal.press('a');
  await terminal.sees('y/N');
  await terminal.press('y');
  await terminal.sees('is accepted');
  expect(JSON.parse(readFileSync(join(app.boardRoot, 'tasks', task, 'status.json'), 'utf8')).status).toBe('done');
});

test('kill -9 and a restart of the supervisor lose neither the selection nor the place in the log', async (context) => {
  const world = await scenario();
  const talk = Array.from({ length: 100 }, (_, n) => ({ say: `step ${n + 1}.` }));
  const app = world.instance({
    script: [{ steps: [...talk, { waitFor: 'go' }, { say: 'step 101.' }, { hang: true }] }],
  });
  app.repo.open({ labels: ['ai-stuck'] });
  app.queue();
  const supervisor = await world.supervise();
  const terminal = await consoleOn(context, world, { columns: 80, rows: 24 });
  await terminal.sees(/running +app +#2/);
  await terminal.select('#2');
  await terminal.press('l');
  await terminal.sees('step 100.');
  await terminal.press('PPage', 'PPage');
  const steps = (screen) => screen.match(/step \d+/g);
  const last = steps(await terminal.until((screen) => Number(steps(screen)?.at(-1).slice(5)) < 70)).at(-1);

  await supervisor.kill('SIGKILL');
  await terminal.sees('The supervisor is away');
  app.agent.release('go');
  await world.supervise();

  expect(steps(await terminal.sees(/\d+ new/)).at(-1)).toBe(last);
  await terminal.press('G');
  expect(steps(await terminal.sees('step 101.')).slice(-3)).toEqual(['step 99', 'step 100', 'step 101']);
  await terminal.press('Escape');
  await terminal.seesSelected(/running +app +#2/);
});
