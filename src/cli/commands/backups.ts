import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { InstanceEntry } from '../../config/registry.ts';
import type { BackupRow } from '../../overview/rows.ts';
import { expandTilde } from '../../storage/home.ts';
import { Refusal } from '../../text/errors.ts';
import { plainText } from '../../text/terminal-text.ts';
import { shortDuration } from '../../text/time.ts';
import { backupDiffOf, backupRows } from '../../workspace/backups/rows.ts';
import { chooseInstances } from '../choose-instance.ts';
import { type Context, type Define, examples, printJson } from '../command.ts';
import { perform } from '../send-action.ts';
import { formatTable } from '../table.ts';

type Words = [first: string | undefined, second: string | undefined];
type Json = { json?: boolean };

export const define: Define = (command, context) => {
  command.addHelpText('after', examples('ccloop backups list', 'ccloop backups restore api ID --to ~/src/api'));

  command
    .command('list', { isDefault: true })
    .description('List backups, newest first')
    .argument('[instance]', 'all of them if left out')
    .option('--json', 'print them as JSON')
    .addHelpText('after', examples('ccloop backups list api'))
    .action((name: string | undefined, { json }: Json) => {
      const backups = backupRows(chooseInstances(context, name));
      if (json) printJson(context, backups);
      else context.print(backups.length > 0 ? backupTable(backups) : 'There are no backups.');
    });

  ofOneBackup(command, 'show', "Print a backup's files and diff").action(
    async (...[a, b, { json }]: [...Words, Json]) => {
      const { entry, backup } = chooseBackup(context, a, b);
      const diff = await backupDiffOf(entry, backup.id, context.env);
      if (json) return printJson(context, { ...backup, diff });
      const files = formatTable(backup.files.map((file) => ['', file]));
      context.print([backupTable([backup]), files, plainText(diff).trimEnd()].join('\n\n'));
    },
  );

  ofOneBackup(
    command,
    'restore',
    "Put a backup's changes into a folder, overwriting no changed file",
    ' --to ~/src/api',
  )
    .requiredOption('--to <dir>', 'a checkout of the repository')
    .action((...[a, b, options]: [...Words, Json & { to: string }]) => {
      const { entry, backup } = chooseBackup(context, a, b);
      const to = resolve(context.cwd, expandTilde(options.to, context.env));
      return perform(
        context,
        entry,
        { type: 'restore-backup', instance: entry.name, backup: backup.id, to },
        options.json,
      );
    });

  ofOneBackup(command, 'delete', 'Delete a backup for good').action((...[a, b, { json }]: [...Words, Json]) => {
    const { entry, backup } = chooseBackup(context, a, b);
    return perform(context, entry, { type: 'delete-backup', instance: entry.name, backup: backup.id }, json);
  });
};

function ofOneBackup(parent: Command, name: string, summary: string, sampleOptions = ''): Command {
  return parent
    .command(name)
    .description(summary)
    .usage('[options] [instance] <id>')
    .argument('[instance]', 'may be left out if only one has a backup with that id')
    .argument('[id]', 'as `ccloop backups list` gives it')
    .option('--json', 'print the result as JSON')
    .addHelpText('after', examples(`ccloop backups ${name} api ID${sampleOptions}`));
}

function chooseBackup(context: Context, ...[first, second]: Words): { entry: InstanceEntry; backup: BackupRow } {
  const [name, id] = second === undefined ? [undefined, first] : [first, second];
  if (id === undefined) throw new Refusal('Name a backup. To see them, run: ccloop backups list');
  const [found, another] = chooseInstances(context, name).flatMap((entry) =>
    backupRows([entry]).flatMap((backup) => (backup.id === id.trim() ? [{ entry, backup }] : [])),
  );
  if (!found) throw new Refusal(`There is no backup "${id}". To see them, run: ccloop backups list`);
  if (another) throw new Refusal(`${found.entry.name} and ${another.entry.name} both have ${id}. Name the instance.`);
  return found;
}

function backupTable(backups: BackupRow[]): string {
  const rows = backups.map(({ instance, id, task, createdAt, bytes, files, cause }) => [
    instance,
    id,
    task ?? '-',
    shortDuration(Date.now() - Date.parse(createdAt)),
    `${Math.ceil(bytes / 1024)} KB`,
    String(files.length),
    cause,
  ]);
  return formatTable([['INSTANCE', 'ID', 'ISSUE', 'AGE', 'SIZE', 'FILES', 'CAUSE'], ...rows]);
}
