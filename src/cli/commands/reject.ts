import { requireTaskAndText } from '../choose-task.ts';
import { type Define, examples } from '../command.ts';
import { perform } from '../send-action.ts';

export const define: Define = (command, context) => {
  command
    .usage('[options] [instance] <task> <text...>')
    .argument('[words...]', 'the instance, which may be left out where it is clear, the task, and what is wrong')
    .option('--json', 'print the result as JSON')
    .addHelpText(
      'after',
      `\nFor a board task in review. It goes back to its agent with your words.\n${examples("ccloop reject T01 'The header is missing'")}`,
    )
    .action(async (words: string[], { json }: { json?: boolean }) => {
      const { entry, task, text } = requireTaskAndText(context, 'reject', words);
      await perform(context, entry, { type: 'reject', instance: entry.name, task, text }, json);
    });
};
