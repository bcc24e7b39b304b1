import { expect, onTestFinished, test, vi } from 'vitest';
import { List } from '../../src/tui/store/list.ts';
import { openConsole } from './console.ts';
import { task } from './made-up-rows.ts';

test('a selection that fell to another row counts as just fallen for a moment, or until it is moved', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let rows = ['a', 'b', 'c'];
  const list = new List({ rows: () => rows, keyOf: String, wordsOf: String });
  const after = (next) => {
    rows = next;
    return [list.selected, list.hasJustFallen];
  };

  expect(after(rows)).toEqual(['a', false]);
  expect(after(['b', 'a', 'c'])).toEqual(['a', false]);
  expect(after(['b', 'c'])).toEqual(['c', true]);
  vi.advanceTimersByTime(1000);
  expect(list.hasJustFallen).toBe(false);
  expect(after(['b'])).toEqual(['b', true]);
  list.move(1);
  expect(list.hasJustFallen).toBe(false);
});

test('an issue that left during a restart does not take the selection back once a key was pressed', async (context) => {
  const { terminal, supervisor } = await openConsole(context);
  const stuck = supervisor.state.tasks.find(({ id }) => id === '212');
  await supervisor.stop();
  supervisor.remove('api', '212');
  await supervisor.start();
  await terminal.seesSelected('#84');
  await terminal.press('z');
  await terminal.sees('z does nothing');

  supervisor.put(stuck);

  expect(await terminal.sees('#212')).toMatch(/▸ stuck +web +#84/);
});

test('the first hundred issues are not taken for all of them', async (context) => {
  const tasks = Array.from({ length: 300 }, (_, at) => task('api', `${at + 1}`, at < 120 ? 'stuck' : 'todo', 'T', 'W'));
  let answered = 0;
  let release = () => {};
  const rest = new Promise((resolve) => {
    release = resolve;
  });
  const refresh = async () => answered++ > 0 && rest;
  const { terminal } = await openConsole(context, { rows: { tasks }, handlers: { refresh } });
  await terminal.sees('All 300', '1 of 100+');
  await terminal.press('Left');
  await terminal.sees(/│ Loading…/);
  await terminal.press('Tab', 'G');
  await terminal.sees('100 of 100+');

  release();

  await terminal.sees('300 of 300 ');
});

test('Esc retraces every step, and gives a filter back', async (context) => {
  const { terminal } = await openConsole(context);
  const back = async (seen) => {
    await terminal.press('Escape');
    await terminal.sees(seen);
  };
  await terminal.press('b');
  await terminal.sees('SIZE');
  await terminal.press('l');
  await terminal.sees('following');
  await back('SIZE');
  await back('WHY');

  await terminal.press('Enter', '?');
  await terminal.sees('Keys');
  await back('Timeline');
  await back('WHY');

  await terminal.press('/', 'web', 'Enter', '/', 'x');
  await terminal.sees('/webx');
  await back(/\/web /);
});
