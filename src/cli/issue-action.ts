import { entriesOf, readRegistry } from '../config/registry.ts';
import { isPaused } from '../queue/pause.ts';
import { messageOf, Refusal } from '../text/errors.ts';
import { plainText } from '../text/terminal-text.ts';
import { chooseTask, requireTask } from './choose-task.ts';
import { type Context, type Define, examples, printJson } from './command.ts';
import { withProgress } from './progress.ts';
import { perform, sendQuietly } from './send-action.ts';

interface IssueAction {
  type: 'reopen' | 'unblock' | 'stop' | 'pause' | 'unpause' | 'accept' | 'cancel';
  /** What it does when no issue is named. Without this, one must be. */
  ofInstance?: 'pause-instance' | 'unpause-instance';
  explanation: string;
}

/** The shape that the operator's commands share: `ccloop ACTION [INSTANCE] ISSUE`. */
export function issueAction({ type, ofInstance, explanation }: IssueAction): Define {
  const samples = [
    `ccloop ${type} api 12`,
    `ccloop ${type} '#12'`,
    ...(ofInstance ? [`ccloop ${type} api`, `ccloop ${type} --all`] : []),
  ];
  return (command, context) => {
    if (ofInstance) command.option('--all', 'every instance');
    command
      .usage(`[options] [instance] ${ofInstance ? '[issue]' : '<issue>'}`)
      .argument('[instance]', 'may be left out where it is clear')
      .argument('[issue]', "12, '#12' or a board task's id")
      .option('--json', 'print the result as JSON')
      .addHelpText('after', `\n${explanation}\n${examples(...samples)}`)
      .action(
        (first: string | undefined, second: string | undefined, { all, json }: { all?: boolean; json?: boolean }) => {
          if (all && first) throw new Refusal('--all means every instance, so name none.');
          if (all && ofInstance) return onEveryInstance(context, ofInstance, json);
          const { entry, task } = chooseTask(context, first, second);
          if (!task && ofInstance) return perform(context, entry, { type: ofInstance, instance: entry.name }, json);
          return perform(
            context,
            entry,
            { type, instance: entry.name, task: requireTask(context, type, first, second).task },
            json,
          );
        },
      );
  };
}

/** All at once, or the accounts that one instance gives up would start runs in the next. */
async function onEveryInstance(
  context: Context,
  type: NonNullable<IssueAction['ofInstance']>,
  json?: boolean,
): Promise<void> {
  const entries = entriesOf(readRegistry(context.env));
  if (entries.length === 0) throw new Refusal('There is no instance yet. In a clone, run: ccloop init');
  const failures: string[] = [];
  const asked = entries
    .filter(({ stateDir }) => type === 'pause-instance' || isPaused(stateDir))
    .map((entry) =>
      sendQuietly(context, entry, { type, instance: entry.name }).catch(
        (error) => void failures.push(`${entry.name}: ${messageOf(error)}`),
      ),
    );
  const results = await withProgress('Asking the instances', () => Promise.all(asked));
  const lines = asked.length > 0 ? results.flatMap((result) => result?.message ?? []) : ['No instance is paused.'];
  if (json) printJson(context, { message: lines.join('\n') });
  else context.print(plainText(lines.join('\n')));
  if (failures.length > 0) throw new Error(failures.join('\n'));
}
