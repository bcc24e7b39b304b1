import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { programPath } from '../../processes/programs.ts';
import type { Environment } from '../../processes/spawn.ts';
import { homeOf } from '../../storage/home.ts';
import { connect } from '../../supervisor/client.ts';
import { SECOND } from '../../text/time.ts';
import { type Define, examples } from '../command.ts';

const START_TIMEOUT = 30 * SECOND;

export const define: Define = (command, context) => {
  command
    .option('--read-only', 'look, with every action removed')
    .addHelpText('after', `\nPress ? in the console for its keys.\n${examples('ccloop ui', 'ccloop ui --read-only')}`)
    .action(async ({ readOnly = false }: { readOnly?: boolean }) => {
      const { env } = context;
      if (!process.stdin.isTTY || !process.stdout.isTTY || env.TERM === 'dumb') {
        const { printStatus } = await import('./status.ts');
        return printStatus(context);
      }
      const { runConsole } = await import('../../tui/console.ts');
      await runConsole({
        env,
        readOnly,
        ccloop: [process.execPath, programPath('ccloop')],
        restoreUnder: '~/ccloop-restored',
        startSupervisor: () => startSupervisor(env),
      });
    });
};

/** Starts `ccloop supervise` so that it outlives the console, and waits until it answers. */
async function startSupervisor(env: Environment): Promise<void> {
  const home = homeOf(env);
  const log = join(home, 'supervisor.log');
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const output = openSync(log, 'a', 0o600);
  const child = spawn(process.execPath, [programPath('ccloop'), 'supervise'], {
    env,
    detached: true,
    stdio: ['ignore', output, output],
  });
  closeSync(output);
  let ended = false;
  for (const event of ['exit', 'error']) child.once(event, () => (ended = true));
  child.unref();

  for (const deadline = Date.now() + START_TIMEOUT; !ended && Date.now() < deadline; ) {
    await sleep(100, undefined, { ref: false });
    const client = await connect(env);
    if (client) return client.close();
  }
  throw new Error(`The supervisor did not start. ${log} says why.`);
}
