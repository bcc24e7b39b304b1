import { setFlagsFromString } from 'node:v8';
import { Option } from 'commander';
import { connect } from '../../supervisor/client.ts';
import type { JournalFormat } from '../../supervisor/journal.ts';
import { type Context, type Define, examples } from '../command.ts';
import { withProgress } from '../progress.ts';
import { wholeNumber } from '../whole-number.ts';

interface Options {
  metricsPort?: number;
  drain?: boolean;
}

/**
 * V8 trades memory for throughput, and the supervisor mostly waits. Without these, the burst of start-up leaves it
 * twice the size for good.
 */
const FRUGAL_V8 = ['--semi-space-growth-factor=1', '--heap-growing-percent=30', '--no-opt', '--liftoff-only'];

export const define: Define = (command, context) => {
  command
    .option('--metrics-port <port>', 'serve /metrics and /healthz on 127.0.0.1', wholeNumber(65_535))
    .addOption(new Option('--drain', 'have the running supervisor finish its runs and exit').conflicts('metricsPort'))
    .addHelpText('after', examples('ccloop supervise --metrics-port 9464', 'ccloop supervise --drain'))
    .action(({ metricsPort, drain }: Options) => (drain ? drainRunning(context) : supervise(context, metricsPort)));
};

async function supervise(context: Context, metricsPort?: number): Promise<never> {
  const signalled = new Promise<string>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
  // Whoever reads its output may go away in the night. The work goes on, and the instances have their own logs.
  process.stdout.removeAllListeners('error').on('error', () => {});
  for (const flag of FRUGAL_V8) setFlagsFromString(flag);
  const { startSupervisor } = await import('../../supervisor/supervisor.ts');
  const { env, print } = context;
  const supervisor = await startSupervisor({ env, metricsPort, print, format: formatFor(context) });
  if ((await Promise.race([signalled, supervisor.stopped])) === 'SIGINT') {
    context.warn('\nAgents keep running, and the next supervisor adopts them. To end one: ccloop stop INSTANCE ISSUE');
  }
  await supervisor.stop();
  // A git command that hangs must not keep the process alive.
  process.exit(0);
}

function formatFor({ env }: Context): JournalFormat {
  if (process.stdout.isTTY) return 'text';
  return env.JOURNAL_STREAM ? 'journald' : 'json';
}

async function drainRunning(context: Context): Promise<void> {
  const supervisor = await connect(context.env);
  if (!supervisor) return context.print('No supervisor is running, so there is nothing to drain.');
  const gone = new Promise<void>((resolve) => supervisor.onClose(resolve));
  context.print((await supervisor.call('drain', {})).message);
  await withProgress('Waiting for it (Ctrl-C ends the wait, not the drain)', () => gone);
  context.print('The supervisor has exited.');
}
