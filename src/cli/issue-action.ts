import { chooseTask, requireTask } from './choose-task.ts';
import { type Define, examples } from './command.ts';
import { perform } from './send-action.ts';

interface IssueAction {
  type: 'reopen' | 'unblock' | 'stop' | 'pause' | 'unpause' | 'accept';
  /** What it does when no issue is named. Without this, one must be. */
  ofInstance?: 'pause-instance' | 'unpause-instance';
  explanation: string;
}

/** The shape that the operator's commands share: `ccloop ACTION [INSTANCE] ISSUE`. */
export function issueAction({ type, ofInstance, explanation }: IssueAction): Define {
  const samples = [`ccloop ${type} api 12`, `ccloop ${type} '#12'`, ...(ofInstance ? [`ccloop ${type} api`] : [])];
  return (command, context) => {
    command
      .usage(`[options] [instance] ${ofInstance ? '[issue]' : '<issue>'}`)
      .argument('[instance]', 'may be left out where it is clear')
      .argument('[issue]', "12, '#12' or a board task's id")
      .option('--json', 'print the result as JSON')
      .addHelpText('after', `\n${explanation}\n${examples(...samples)}`)
      .action((first: string | undefined, second: string | undefined, { json }: { json?: boolean }) => {
        const { entry, task } = chooseTask(context, first, second);
        if (!task && ofInstance) return perform(context, entry, { type: ofInstance, instance: entry.name }, json);
        return perform(
          context,
          entry,
          { type, instance: entry.name, task: requireTask(context, type, first, second).task },
          json,
        );
      });
  };
}
