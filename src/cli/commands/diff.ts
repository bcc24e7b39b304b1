import { plainText } from '../../text/terminal-text.ts';
import { askInstance } from '../ask-instance.ts';
import { requireTask } from '../choose-task.ts';
import { type Define, examples, printJson } from '../command.ts';

export const define: Define = (command, context) => {
  command
    .usage('[options] [instance] <issue>')
    .argument('[instance]', 'may be left out where it is clear')
    .argument('[issue]', "12, '#12' or a board task's id")
    .option('--json', 'print it as JSON')
    .addHelpText(
      'after',
      `\nIt has the commits of a running agent too. Secrets are hidden.\n${examples('ccloop diff api 12')}`,
    )
    .action(async (first: string | undefined, second: string | undefined, { json }: { json?: boolean }) => {
      const { entry, task: id } = requireTask(context, 'diff', first, second);
      const { text } = await askInstance(context, entry, 'diff', { instance: entry.name, id }, async (one) => ({
        text: await one.diff(id),
      }));
      if (json) printJson(context, { text });
      else if (!text) context.warn('It has no commit or report yet.');
      // Into a file or a pipe it stays a patch, with the carriage returns of its files.
      else context.print((process.stdout.isTTY ? plainText(text) : text).replace(/\n$/, ''));
    });
};
