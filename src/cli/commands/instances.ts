import { readInstance } from '../../config/read-instance.ts';
import { entriesOf, readRegistry, updateRegistry } from '../../config/registry.ts';
import { liveRunners } from '../../runs/live-runners.ts';
import { Refusal } from '../../text/errors.ts';
import { shellWord } from '../../text/shell-word.ts';
import { trackerOf } from '../../trackers/registry.ts';
import { chooseInstance } from '../choose-instance.ts';
import { type Context, type Define, examples, printJson } from '../command.ts';
import { formatTable } from '../table.ts';

export const define: Define = (command, context) => {
  command.addHelpText('after', examples('ccloop instances list', 'ccloop instances remove shop'));
  command
    .command('list', { isDefault: true })
    .description('List the registered instances')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('ccloop instances list --json'))
    .action(({ json }: { json?: boolean }) => list(context, json));
  command
    .command('remove')
    .description('Take an instance out of the registry; its state dir is kept')
    .argument('<instance>')
    .addHelpText('after', examples('ccloop instances remove shop'))
    .action((name: string) => remove(context, name));
};

function list(context: Context, json?: boolean): void {
  const rows = entriesOf(readRegistry(context.env)).map((entry) => {
    const { settings, problem } = readInstance(entry, context.env);
    const source = settings && trackerOf(settings).source;
    return { ...entry, source, worker: settings?.WORKER_ID, workdir: settings?.WORKDIR, problem };
  });
  if (json) {
    printJson(context, rows);
  } else if (rows.length === 0) {
    context.print('There is no instance yet. In a clone, run: ccloop init');
  } else {
    const cells = rows.map((row) => [row.name, row.source ?? '?', row.worker ?? '?', row.workdir ?? '?', row.stateDir]);
    context.print(formatTable([['INSTANCE', 'TASKS', 'WORKER', 'WORKDIR', 'STATE DIR'], ...cells]));
    for (const { name, problem } of rows) if (problem) context.warn(`${name}: ${problem}`);
  }
}

async function remove(context: Context, given: string): Promise<void> {
  const { name, stateDir } = chooseInstance(context, given);
  if (liveRunners(stateDir).length > 0) {
    throw new Refusal(
      `An agent or a command of ${name} is running, and nothing would watch it. First run: ccloop pause ${name}`,
    );
  }
  await updateRegistry(context.env, (config) => {
    const { [name]: _removed, ...instances } = config.instances;
    return { ...config, instances };
  });
  context.print(
    `Removed ${name}. Its files are kept; to bring it back, run: ccloop init --instance ${shellWord(name)} --state-dir ${shellWord(stateDir)}`,
  );
}
