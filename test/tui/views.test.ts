import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { NO_SPEND } from '../../src/workflow/agent-result.ts';
import { openConsole, WIDE } from './console.ts';
import { task } from './made-up-rows.ts';

/** Waits for a screen with all that is wanted, on which every row of a pane ends in a border at the last column. */
async function seesSquare(terminal, [columns, rows], ...wanted) {
  await terminal.sees(...wanted);
  return terminal.until((screen) => {
    const lines = screen.replace(/\n$/, '').split('\n');
    const boxed = lines.filter((line) => /^[╭│╰]/.test(line));
    const isWhole = (line) => stringWidth(line) === columns && /[╮│╯]$/.test(line);
    return lines.length === rows && boxed.length > rows - 7 && boxed.every(isWhole);
  });
}

test('each view shows its rows, and the notice, at 80x24', async (context) => {
  const notice = 'Demo: the agent is a script.';
  const { terminal } = await openConsole(context, { notice });
  const shows = async (keys, ...wanted) => {
    await terminal.press(...keys);
    await seesSquare(terminal, [80, 24], notice, ...wanted);
  };
  await shows(['1'], 'Stuck 2', 'Todo 3', /▸ stuck +api +#212/, /Why +Tests failed 3 times: dead letter/, '41 turns');
  await shows(['G'], /Why +Waits for account-a/, 'place 2 in api', 'web: .env line 4: MAX_TURNS');
  await shows(['g', 'Enter'], 'paused: npm test failed', 'Deliveries that time out are lost.');
  await shows(['d'], 'Diff of api #212', '+    await sleep(delay);');
  await shows(['2', 'G'], /web +bad config/, 'The last good settings stay in force.', '4873 of 5000');
  await shows(['3'], /account-a +busy +api #215 for 4m +■{5}·{3} +62%/, /back in 4\dm/, 'api, then docs');
  await shows(['4'], /api #212 +tests failed .* 4.3 kB +14m/, 'notes.md', '-  await post(hook.url, body);');
  await shows(['5'], /failed +api #212/, 'By day', /\d✓/, 'today');
  await shows(['Enter'], 'You are working on an issue, in run-40.');
  await shows(['6'], 'following', /api +#215 +Bash {2}npm test -- limits/);
  await shows(['?'], 'Keys', 'Open the log in $PAGER');
});

test('tabs, the filter and jumps narrow the rows, and Esc leads back', async (context) => {
  const { terminal } = await openConsole(context, { size: WIDE });
  await terminal.press('Tab', 'Right');
  await terminal.sees('1 of 3', /▸ review/);
  await terminal.press('Left', 'BTab', '/');
  await terminal.type('ＷＥＢ 登录');
  await terminal.sees('1 of 1', /▸ review +web +#88/, 'checks passing');
  await terminal.press('x', 'Enter');
  await terminal.sees('Nothing matches', 'Esc clears the filter');
  await terminal.press('Escape');
  await terminal.select('#84');
  await terminal.press('b');
  await terminal.sees('Backups of web #84', '1 of 1');
  await terminal.press('Escape', 'k', 'l');
  expect(await terminal.sees('web  api #212', 'error: Tests failed')).not.toContain('usage limit');
  await terminal.press('Escape', 'x');
  await terminal.sees('Only a running issue can be stopped: api #212 is stuck.');
  await terminal.press('w');
  await terminal.sees('w works in Logs, not in Issues');
});

test('a resize to 40x10 and back leaves a correct screen, with Chinese and emoji in line', async (context) => {
  const titles = ['⭐ 支付回调重复写入'.repeat(9), '👍🏽 ⚠️ ❤️ 👨‍👩‍👧 🇯🇵 1️⃣ cafe\u0301', `a${'宽'.repeat(90)}`];
  const tasks = Array.from({ length: 200 }, (_, n) =>
    task('api', `${n + 1}`, 'stuck', titles[n % 3], titles[2 - (n % 3)]),
  );
  const { terminal, supervisor } = await openConsole(context, { size: WIDE, rows: { tasks } });
  await terminal.press('j');
  const before = await seesSquare(terminal, [160, 48], '2 of 200', 'Timeline', 'Nothing is logged yet');

  await terminal.resize(40, 10);
  expect(await terminal.sees('Too small: 40x10')).not.toContain('│');
  await terminal.press('r', 'y');
  await terminal.resize(61, 16);
  await seesSquare(terminal, [61, 16], '2 of 200', 'q quit');
  await terminal.resize(160, 48);
  await expect.poll(terminal.screen).toBe(before);
  expect(supervisor.acted).toEqual([]);
});

test('escape codes in a title, a log and a diff never reach the terminal', async (context) => {
  const wrapped = (word) => `\x1b[2J\x1b[?1049l\x1b]0;taken\x07\x1b[41m${word}\r\x9b5A\u202e-end\x1b]8;;unterminated`;
  const { terminal, supervisor, env } = await openConsole(context, {
    size: WIDE,
    rows: { tasks: [task('api', '212', 'stuck', wrapped('title'), wrapped('reason'))] },
    handlers: { diff: () => ({ text: `@@ -1 +1 @@\n+${wrapped('diff')}\n` }) },
  });
  const written = join(env.HOME, 'written');
  await terminal.tmux('pipe-pane', `cat >'${written}'`);
  supervisor.log(wrapped('log'));
  await terminal.press('C-l');
  await seesSquare(terminal, [160, 48], 'title-end', 'reason-end', 'log-end');
  await terminal.press('d');
  await seesSquare(terminal, [160, 48], '+diff-end');
  await expect.poll(() => readFileSync(written, 'utf8')).toContain('+diff-end');
  expect(readFileSync(written, 'utf8')).not.toMatch(/\[2J|1049l|taken|\[41m|unterminated|[\r\x9b\u202e]/);
});

test('empty and failed lists say what to do next', async (context) => {
  let broken = true;
  const runs = () => {
    if (broken) throw new Error('runs/ is unreadable');
    return [];
  };
  const { terminal } = await openConsole(context, { rows: { tasks: [], backups: [] }, handlers: { runs } });
  await terminal.sees('Label an issue ai-todo, or press n');
  await terminal.press('4');
  await terminal.sees('There are no backups.');
  await terminal.press('5');
  await terminal.sees('Could not load this: runs/ is unreadable', 'Ctrl-L tries again');
  broken = false;
  await terminal.press('C-l');
  await terminal.sees('Nothing has run yet.');
});

test('the log scrolls, searches, wraps and opens in the pager', async (context) => {
  const { terminal, supervisor, env } = await openConsole(context, { env: { PAGER: 'cat >"$HOME/paged"' } });
  for (let n = 1; n <= 200; n++) supervisor.log(`step ${n}.`);
  await terminal.press('6');
  await terminal.sees('step 200.', 'following');
  await terminal.press('k');
  await terminal.sees('scrolled up');
  supervisor.log(`${'long '.repeat(30)}tail`);
  expect(await terminal.sees('1 new', 'step 199.')).not.toContain('long');
  await terminal.press('/', 'STEP 5', 'Enter');
  await terminal.sees('step 59.');
  await terminal.press(...'nnnnnnnnnnn');
  await terminal.sees('step 5.', 'No older line has "STEP 5".');
  await terminal.press('G');
  expect(await terminal.sees('following', 'long')).not.toContain('tail');
  await terminal.press('w');
  await terminal.sees('tail');
  await terminal.press('v');
  await expect.poll(() => readFileSync(join(env.HOME, 'paged'), 'utf8')).toMatch(/step 1\.\n.*long tail\n$/s);
  await seesSquare(terminal, [80, 24], 'tail', 'q quit');
});

test('a live run shows its turns and its estimated cost, in the issue and among the runs', async (context) => {
  const spend = { turns: 7, inputTokens: 9000, outputTokens: 500, costUsd: 0.42, estimatedUsd: 0.42 };
  const tasks = [task('api', '215', 'running', 'Limit the rate', 'working on account-a', { run: 'live', spend })];
  const live = { instance: 'api', id: 'live', task: '215', ref: '#215', title: 'Limit the rate', role: 'author' };
  const runs = [{ ...live, ...NO_SPEND, startedAt: new Date().toISOString(), outcome: 'running', summary: '' }];
  const { terminal } = await openConsole(context, { size: WIDE, rows: { tasks, runs } });
  await terminal.sees(/Used +7 turns · ~\$0\.42/);
  await terminal.press('5');
  await terminal.sees(/running +api #215 .* 7 +~\$0\.42/, '9,000 in, 500 out');
});
