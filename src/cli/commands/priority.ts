import { Refusal } from '../../text/errors.ts';
import { PRIORITIES, Priority } from '../../workflow/task.ts';
import { chooseTask } from '../choose-task.ts';
import { type Define, examples } from '../command.ts';
import { perform } from '../send-action.ts';

export const define: Define = (command, context) => {
  command
    .usage('[options] [instance] <issue> <priority>')
    .argument(
      '[words...]',
      `the instance, which may be left out where it is clear, the issue, and one of: ${PRIORITIES.join(', ')}`,
    )
    .option('--json', 'print the result as JSON')
    .addHelpText('after', examples('ccloop priority api 12 high'))
    .action((words: string[], { json }: { json?: boolean }) => {
      const priority = Priority.safeParse(words.at(-1)?.normalize('NFKC').trim().toLowerCase()).data;
      const target = priority && words.length <= 3 ? chooseTask(context, ...words.slice(0, -1)) : undefined;
      if (!priority || !target?.task)
        throw new Refusal(
          `Name one issue and then its priority (${PRIORITIES.join(', ')}), as in: ccloop priority api 12 high (a shell drops an unquoted #12).`,
        );
      const { entry, task } = target;
      return perform(context, entry, { type: 'priority', instance: entry.name, task, priority }, json);
    });
};
