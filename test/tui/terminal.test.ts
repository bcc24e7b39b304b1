import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { builtEnv, scratch } from '../support/scratch.ts';
import { terminalFor } from '../support/tmux.ts';
import { CLI, openConsole } from './console.ts';
import { startMadeUpSupervisor } from './made-up-supervisor.ts';

test.for([
  ['q', (terminal) => terminal.press('q')],
  ['Ctrl-C in a form', (terminal) => terminal.press('n', 'C-c')],
  ['SIGTERM', (terminal) => process.kill(terminal.pid(), 'SIGTERM')],
])('%s restores the terminal', async ([, end], context) => {
  const { terminal } = await openConsole(context);
  await end(terminal);
  expect(await terminal.ended()).toEqual({ code: 0, restored: true });
});

test('a crash restores the terminal, and its cause stays on the screen', async (context) => {
  const fault = join(scratch(), 'fault.cjs');
  writeFileSync(fault, "process.on('SIGUSR2', () => { throw new Error('made-up fault'); });");
  const { terminal } = await openConsole(context, { env: { NODE_OPTIONS: `--require ${fault}` } });
  process.kill(terminal.pid(), 'SIGUSR2');
  expect(await terminal.ended()).toEqual({ code: 1, restored: true });
  await terminal.sees('Error: made-up fault');
});

test('it paints under CI=true, in sixteen colours, and in none with NO_COLOR', async (context) => {
  const codesUnder = async (env) => {
    const { terminal } = await openConsole(context, { env });
    await terminal.press('j');
    await terminal.seesSelected('#84');
    return [...(await terminal.styledScreen()).matchAll(/\[([\d;]+)m/g)].flatMap(([, codes]) => codes.split(';'));
  };
  const coloured = await codesUnder({ CI: 'true' });
  expect(coloured).toContain('31');
  expect(coloured.filter((code) => /^(38|4[0-8])$/.test(code))).toEqual([]);
  expect((await codesUnder({ NO_COLOR: '1' })).filter((code) => /^3[0-8]$/.test(code))).toEqual([]);
});

test('a supervisor that goes and comes back costs neither the selection nor the place in the log', async (context) => {
  const { terminal, supervisor } = await openConsole(context);
  for (let n = 1; n <= 100; n++) supervisor.log(`step ${n}.`, { task: '207' });
  await terminal.select('#207');
  await terminal.press('l');
  await terminal.sees('step 100.');
  await terminal.press('PPage', 'PPage');
  const steps = (screen) => screen.match(/step \d+/g);
  const before = steps(await terminal.until((screen) => steps(screen)?.at(-1) === 'step 66'));

  await supervisor.stop();
  await terminal.sees(/The supervisor is away. This is \ds old/, 'step 66.');
  await terminal.press('Escape', 'u');
  await terminal.sees(/▸ paused +api +#207/, 'Actions are off');
  await terminal.press('6');

  // It comes back before it has read its trackers, as the real one does.
  const { tasks } = supervisor.state;
  supervisor.state.tasks = tasks.slice(0, 2);
  supervisor.log('step 101.', { task: '207' });
  await supervisor.start();
  expect(steps(await terminal.sees('1 new'))).toEqual(before);
  await terminal.press('G');
  expect(steps(await terminal.sees('step 101.')).slice(-3)).toEqual(['step 99', 'step 100', 'step 101']);
  await terminal.press('1');
  await terminal.sees('All 2');
  supervisor.put(...tasks);
  await terminal.seesSelected('#207');
  expect(supervisor.acted).toEqual([]);
});

test('with no supervisor it offers to start one, and connects when one appears', async (context) => {
  const env = builtEnv(scratch());
  const terminal = await terminalFor(context, [process.execPath, CLI, 'ui'], { env });
  await terminal.sees('No supervisor is running.', 'Press s to start one');
  const supervisor = await startMadeUpSupervisor(env);
  context.onTestFinished(supervisor.stop);
  await terminal.seesSelected('#212');
});

test('with no terminal it prints the status', async (context) => {
  const env = builtEnv(scratch());
  const supervisor = await startMadeUpSupervisor(env);
  context.onTestFinished(supervisor.stop);
  const { stdout } = await promisify(execFile)(process.execPath, [CLI, 'ui'], { env });
  expect(stdout).toContain('Retry webhook delivery');
  expect(stdout).not.toContain('\x1b');
});
