import type { InstanceEntry } from '../../config/registry.ts';
import { pastLog } from '../../logs/past.ts';
import type { LogLine } from '../../overview/rows.ts';
import { chooseInstances } from '../choose-instance.ts';
import { chooseTask } from '../choose-task.ts';
import { type Context, type Define, examples } from '../command.ts';
import { readableLine } from '../log-text.ts';
import { wholeNumber } from '../whole-number.ts';

interface Options {
  follow?: boolean;
  lines: number;
  run?: string;
  json?: boolean;
}

export const define: Define = (command, context) => {
  command
    .argument('[instance]', 'all of them if left out')
    .argument('[issue]', "12, '#12' or a board task's id")
    .option('-f, --follow', 'go on printing new lines')
    .option('-n, --lines <count>', 'how many past lines to print', wholeNumber(1_000_000), 200)
    .option('--run <id>', 'only one run, as `ccloop runs` names it')
    .option('--json', 'print one JSON object for each line')
    .addHelpText('after', examples('ccloop logs -f', 'ccloop logs api 12 -n 1000'))
    .action(async (first: string | undefined, second: string | undefined, options: Options) => {
      const target = first === undefined ? undefined : chooseTask(context, first, second);
      const entries = target ? [target.entry] : chooseInstances(context);
      const scope = { task: target?.task, run: options.run };
      const render = options.json ? (line: LogLine) => JSON.stringify(line) : readableLine;
      const onLines = (lines: LogLine[]) => lines.length > 0 && context.print(lines.map(render).join('\n'));

      if (options.follow) {
        const { followLog } = await import('../../logs/follow.ts');
        const current = target ? () => entries : () => registered(context) ?? entries;
        followLog({ entries: current, scope, past: options.lines, onLines });
        return;
      }
      const lines = pastLog(entries, scope, options.lines);
      onLines(lines);
      if (lines.length === 0 && options.lines > 0) context.warn('Nothing is logged for that yet. Add -f to wait.');
    });
};

/** Nothing while `config.json` is in the middle of an edit, which is no reason to stop following. */
function registered(context: Context): InstanceEntry[] | undefined {
  try {
    return chooseInstances(context);
  } catch {
    return undefined;
  }
}
