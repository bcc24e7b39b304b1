import { constants } from 'node:os';
import type { InstanceEntry } from '../../config/registry.ts';
import type { LogLine } from '../../overview/rows.ts';
import { plainText } from '../../text/terminal-text.ts';
import { counted, head, sentence } from '../../text/words.ts';
import { supervisorOf } from '../ask-instance.ts';
import { chooseInstance } from '../choose-instance.ts';
import { type Context, type Define, examples, printJson } from '../command.ts';
import { readableLine } from '../log-text.ts';
import { withProgress } from '../progress.ts';
import { withStandaloneInstance } from '../standalone-instance.ts';
import { formatTable } from '../table.ts';

interface Options {
  dryRun?: boolean;
  json?: boolean;
}

export const define: Define = (command, context) => {
  command
    .argument('[instance]', 'may be left out where it is clear')
    .option('--dry-run', 'print the next step of each task, and change nothing')
    .option('--json', 'print the result as JSON; the log goes to stderr')
    .addHelpText('after', examples('ccloop tick', 'ccloop tick api --dry-run'))
    .action(async (name: string | undefined, { dryRun, json }: Options) => {
      const entry = chooseInstance(context, name);
      if (dryRun) return printPlan(context, entry, json);
      const message = (await askSupervisor(context, entry)) ?? (await tickAlone(context, entry, json));
      if (json) printJson(context, { instance: entry.name, message });
      else context.print(plainText(message));
    });
};

async function printPlan(context: Context, entry: InstanceEntry, json?: boolean): Promise<void> {
  const plan = await withProgress(`Reading the tasks of ${entry.name}`, () =>
    withStandaloneInstance(context, entry, (instance) => instance.plan()),
  );
  if (json) return printJson(context, plan);
  if (plan.length === 0) return context.print(`${entry.name} has no tasks. Queue one with \`ccloop add\`.`);
  const rows = plan.map(({ ref, step, title, reason }) => [ref, step, head(title, 50), reason]);
  context.print(formatTable([['ISSUE', 'STEP', 'TITLE', 'WHY'], ...rows]));
}

async function askSupervisor(context: Context, entry: InstanceEntry): Promise<string | undefined> {
  const supervisor = await supervisorOf(context, entry);
  if (!supervisor) return undefined;
  const asking = supervisor.call('act', { type: 'tick', instance: entry.name }).finally(() => supervisor.close());
  return (await withProgress(`The supervisor is ticking ${entry.name}`, () => asking)).message;
}

function tickAlone(context: Context, entry: InstanceEntry, json?: boolean): Promise<string> {
  const log = (line: LogLine) => {
    // The failure of the pass is said once, at the end.
    if (line.kind !== 'error' || line.task) (json ? context.warn : context.print)(readableLine(line));
  };
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    process.once(signal, () => {
      context.warn('Interrupted. An agent that was started keeps running, and the next tick adopts it.');
      process.exit(128 + constants.signals[signal]);
    });
  }
  return withStandaloneInstance(
    context,
    entry,
    async (instance) => {
      const { busy, started, waitsFor } = await instance.tickAndWait();
      if (busy) return `Another process is driving ${entry.name}, so this pass did nothing.`;
      if (instance.failure) throw new Error(plainText(`${entry.name}: ${instance.failure}`));
      const why = waitsFor.length > 0 ? `it waits for ${waitsFor.join(' or ')}` : instance.row().reason;
      return sentence(`Ticked ${entry.name} and started ${counted(started, 'run')}${why ? `: ${why}` : ''}`);
    },
    log,
  );
}
