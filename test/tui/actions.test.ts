import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Refusal } from '../../src/text/errors.ts';
import { openConsole, WIDE } from './console.ts';
import { instance, task } from './made-up-rows.ts';

test('each key sends its action for the selected row', async (context) => {
  const { terminal, supervisor, env } = await openConsole(context, { size: WIDE });
  const sends = async (row, keys, action) => {
    await terminal.select(row);
    if (keys[0] === 'f') await terminal.sees('Follow-ups');
    await terminal.press(...keys);
    await terminal.sees(`Did ${action.type}.`);
    expect(supervisor.acted.splice(0)).toEqual([action]);
    await terminal.press('g');
    await terminal.seesNo('Did ');
  };
  const on = (instance, task, type, extra = {}) => ({ type, instance, task, ...extra });
  await sends('#212', ['r', 'y'], on('api', '212', 'reopen'));
  await sends('#212', ['u'], on('api', '212', 'unpause'));
  await sends('#212', ['c', 'one', 'C-j', 'two', 'Enter'], on('api', '212', 'reply', { text: 'one\ntwo' }));
  await sends('#209', ['f', 'C-u', '２', 'Enter'], on('api', '209', 'follow-ups', { numbers: [2] }));
  await sends('T01', ['a', 'y'], on('docs', 'T01', 'accept'));
  await sends('T01', ['R', 'too long', 'Enter'], on('docs', 'T01', 'reject', { text: 'too long' }));
  await sends('#88', ['S'], on('web', '88', 'sync'));
  await sends('Add rate', ['p'], on('api', '215', 'pause'));
  await sends('Add rate', ['x', 'y'], on('api', '215', 'stop'));
  await sends('#89', ['u'], on('web', '89', 'unblock'));
  await terminal.press('2');
  await terminal.sees('HEALTH');
  await sends('api', ['t'], { type: 'tick', instance: 'api' });
  await sends('api', ['p'], { type: 'pause-instance', instance: 'api' });
  await sends('docs', ['u'], { type: 'unpause-instance', instance: 'docs' });
  await terminal.press('3');
  await terminal.sees('WEEK');
  await sends('account-b', ['u'], { type: 'resume-account', account: 'account-b' });
  await terminal.press('4');
  await terminal.sees('SIZE');
  const backup = { instance: 'web', backup: 'b84' };
  const to = join(env.HOME, '恢复 here');
  await sends('#84', ['r', 'C-u', '~/恢复 here', 'Enter', 'y'], { type: 'restore-backup', ...backup, to });
  await sends('#84', ['x', 'y'], { type: 'delete-backup', ...backup });
});

test('a queued issue is raised, lowered, held and cancelled', async (context) => {
  const { terminal, supervisor } = await openConsole(context, { size: WIDE });
  const actions = ['pause', 'priority', 'cancel'];
  supervisor.put(task('api', '300', 'todo', 'Arrange me', 'queued', { priority: 'high', place: 1, actions }));
  await terminal.sees('Arrange me');
  await terminal.select('Arrange me');
  for (const [keys, action] of [
    [['+'], { type: 'priority', priority: 'urgent' }],
    [['-'], { type: 'priority', priority: 'normal' }],
    [['p'], { type: 'pause' }],
    [['X', 'y'], { type: 'cancel' }],
  ]) {
    await terminal.sees('p hold');
    await terminal.press(...keys);
    await expect.poll(() => supervisor.acted.splice(0)).toEqual([{ instance: 'api', task: '300', ...action }]);
    await terminal.sees(`Did ${action.type}.`);
  }
  supervisor.put(task('api', '300', 'todo', 'Arrange me', 'held by the operator', { actions: ['unpause'] }));
  await terminal.sees('u unpause');
  await terminal.press('p');
  await terminal.sees('api #300 is held already.');
});

test('a queued issue shows when it should start', async (context) => {
  const pace = {
    perTask: { ms: 60_000, agentMs: 60_000, usd: 0 },
    accounts: ['a'],
    leased: true,
    maxParallel: 1,
    maxRuns: 1,
  };
  const restUntil = new Date(Date.now() + 3_600_000);
  const rows = {
    instances: [instance('api', { pace })],
    accounts: [{ name: 'a', state: 'resting', billing: 'login', waiting: [], spentTodayUsd: 0, restUntil }],
    tasks: [task('api', '1', 'todo', 'Later', 'a rests', { place: 1 })],
  };
  const { terminal } = await openConsole(context, { size: WIDE, rows });
  await terminal.sees(/starts ~.*\d\d:\d\d a rests/, /place 1 in api · starts ~/);
});

test('a question names the issue, only y answers it, and marks take several', async (context) => {
  const { terminal, supervisor } = await openConsole(context);
  await terminal.press('r');
  await terminal.sees('Reopen api #212?', 'y/N', 'attempts reset');
  await terminal.press('Enter');
  await terminal.sees('Nothing was done.');
  await terminal.paste('ry');
  await terminal.sees('Nothing here takes text.');
  expect(supervisor.acted).toEqual([]);

  await terminal.press('Space', 'Space', 'G', 'Space', 'r');
  await terminal.sees('3 marked', 'Reopen 2 issues?', 'api #212, web #84', 'leaves out 1');
  await terminal.press('y');
  await terminal.sees('2 of 2 done.');
  expect(supervisor.acted.map(({ task }) => task)).toEqual(['212', '84']);
});

test('an issue that moves under its confirmation never causes an action on another', async (context) => {
  const { terminal, supervisor } = await openConsole(context);
  const answer = async (question, meanwhile, seen, result) => {
    await terminal.press('r');
    await terminal.sees(question);
    meanwhile();
    await terminal.sees(question, seen);
    await terminal.press('y');
    await terminal.sees(result);
  };
  const overtake = () => supervisor.put(task('api', '1', 'stuck', 'Newcomer', 'Failed'));
  await answer('Reopen api #212?', overtake, '2 of 13', 'Did reopen.');
  const start = () => supervisor.put(task('api', '212', 'running', 'Retry webhook delivery', 'Running'));
  await answer('Reopen api #212?', start, /▸ running +api +#212/, 'api #212 became running meanwhile');
  await terminal.press('g');
  await answer('Reopen api #1?', () => supervisor.remove('api', '1'), /▸ stuck +web +#84/, 'api #1 left the list');
  expect(supervisor.acted).toEqual([{ type: 'reopen', instance: 'api', task: '212' }]);
});

test('a new task takes typing and pastes, shows as pending, and keeps its text when refused', async (context) => {
  const calls = [];
  const act = (action) => new Promise((resolve, reject) => calls.push({ action, resolve, reject }));
  const { terminal, supervisor } = await openConsole(context, { handlers: { act } });
  await terminal.press('n', 'Enter');
  await terminal.sees('A task needs a title.');
  await terminal.press('修复登录🚀q', 'BSpace', 'BSpace', 'Left', 'Left', '?', 'End', 'Tab');
  await terminal.paste('first\nq\tsecond');
  await terminal.press('Tab', 'Left', 'Tab', 'Right', 'Enter');
  await terminal.sees('Adding a task to web…');
  await expect.poll(() => calls.length).toBe(1);
  calls[0].reject(new Refusal('GitHub is away.'));
  await terminal.sees('Failed: web: GitHub is away.', '修复?登录', 'second');

  await terminal.press('Enter');
  await expect.poll(() => calls.length).toBe(2);
  const action = { type: 'add', instance: 'web', kind: 'test', title: '修复?登录', body: 'first\nq\tsecond' };
  expect(calls[1].action).toEqual(action);
  calls[1].resolve({ message: 'Added #91.', task: '91' });
  await terminal.sees('Added #91.');
  supervisor.put(task('web', '91', 'todo', action.title, 'Queued'));
  await terminal.seesSelected('#91');
});

test('marks off the screen are named in the footer, and Esc drops those that a tab hides', async (context) => {
  const { terminal } = await openConsole(context);
  await terminal.press('Space', 'G');
  await terminal.sees('u resume marked');
  await terminal.press('Left', 'Escape');
  await terminal.seesNo('unmark');
  await terminal.press('Tab', 'g');
  expect(await terminal.sees('#212')).not.toContain('marked');
});

test('--read-only removes every action', async (context) => {
  const { terminal, supervisor } = await openConsole(context, { args: ['--read-only'], size: WIDE });
  expect(await terminal.sees('read-only', 'l log')).not.toMatch(/r reopen|n new/);
  await terminal.press(...'rucnaRSfxp2tpn3ju4rx');
  await terminal.sees('SIZE', 'This console is read-only.');
  await terminal.press('?');
  expect(await terminal.sees('Everywhere')).not.toMatch(/Reopen|Delete the backup/);
  expect(supervisor.acted).toEqual([]);
});

test('over ssh, o shows the URL and y copies it', async (context) => {
  const { terminal } = await openConsole(context, { env: { SSH_CONNECTION: 'made up' } });
  await terminal.tmux('set', '-g', 'set-clipboard', 'on');
  await terminal.select('#88');
  await terminal.press('o');
  await terminal.sees(/^ https:\/\/github.example\/acme\/web\/pull\/91$/m);
  await terminal.press('y');
  await expect.poll(() => terminal.tmux('show-buffer')).toBe('https://github.example/acme/web/pull/91');
});

test('on the whole screen, keys act on the issue that is shown and on no other', async (context) => {
  const { terminal, supervisor } = await openConsole(context);
  await terminal.press('Tab', 'Space', 'Enter');
  await terminal.sees('web #84 ·');
  await terminal.press('r');
  await terminal.sees('Reopen web #84?');
  await terminal.press('n');

  supervisor.put(task('web', '84', 'blocked', 'Moved on', 'Needs #1'));
  await terminal.sees('web #84 · blocked');
  await terminal.press('u');
  await terminal.sees('Did unblock.');
  supervisor.remove('web', '84');
  await terminal.sees('It has left the list.');
  await terminal.press('u');
  await terminal.sees('No issue is selected.');
  expect(supervisor.acted).toEqual([{ type: 'unblock', instance: 'web', task: '84' }]);
});
