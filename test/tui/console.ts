import { join } from 'node:path';
import { builtEnv, scratch } from '../support/scratch.ts';
import { terminalFor } from '../support/tmux.ts';
import { startMadeUpSupervisor } from './made-up-supervisor.ts';

export const CLI = join(import.meta.dirname, '../../dist/ccloop.js');
export const WIDE = { columns: 160, rows: 48 };

/** The built console in tmux, showing the first data from a made-up supervisor. */
export async function openConsole(context, { args = [], env = {}, size = {}, ...made } = {}) {
  const built = builtEnv(scratch(), env);
  const supervisor = await startMadeUpSupervisor(built, made);
  context.onTestFinished(supervisor.stop);
  const terminal = await terminalFor(context, [process.execPath, CLI, 'ui', ...args], { env: built, ...size });
  await terminal.sees(/\$\d|read-only/);
  return { terminal, supervisor, env: built };
}
