import type { InstanceEntry } from '../../config/registry.ts';
import { planLines, resultLines } from '../../overview/merge-text.ts';
import { messageOf, Refusal } from '../../text/errors.ts';
import { plainText } from '../../text/terminal-text.ts';
import { counted } from '../../text/words.ts';
import type { MergePlan, MergeResult } from '../../workflow/merge-plan.ts';
import { askInstance } from '../ask-instance.ts';
import { chooseInstances } from '../choose-instance.ts';
import { chooseTasks } from '../choose-task.ts';
import { type Context, type Define, examples, printJson } from '../command.ts';
import { confirm } from '../confirm.ts';
import { withProgress } from '../progress.ts';

interface Options {
  all?: boolean;
  dryRun?: boolean;
  yes?: boolean;
  retest?: boolean;
  json?: boolean;
}

const EXPLANATION = `Shows the plan and asks. Parents go first, and each task is pinned to the commit that was shown.
It exits with 1 if a step of the plan, or an issue that you named, was not merged. It can be run again at any time.`;

export const define: Define = (command, context) => {
  command
    .usage('[options] [instance] <issue...> | [instance] --all')
    .argument('[words...]', 'the instance, which may be left out where it is clear, and the issues')
    .option('--all', 'all that is ready; with no instance, in every instance')
    .option('--dry-run', 'show the plan, and merge nothing')
    .option('-y, --yes', 'do not ask')
    .option('--retest', 'make the trial merge again, even if its result is known')
    .option('--json', 'print the plans and results as JSON')
    .addHelpText('after', `\n${EXPLANATION}\n${examples('ccloop merge --all', 'ccloop merge api 12 14 --dry-run')}`)
    .action((words: string[], options: Options) => mergeCommand(context, words, options));
};

async function mergeCommand(
  context: Context,
  words: string[],
  { all, dryRun, yes, retest, json }: Options,
): Promise<void> {
  const { entries, tasks } = choose(context, words, all);
  const show = (lines: string[], print = context.print): void => print(plainText(lines.join('\n')));
  const errors: { instance: string; error: string }[] = [];
  // One instance's trouble must not keep the others from being merged.
  const forInstance = <T>(entry: InstanceEntry, doing: string, work: () => Promise<T>): Promise<T[]> =>
    withProgress(`${doing} ${entry.name}`, work).then(
      (value) => [value],
      (error: unknown) => {
        if (entries.length === 1) throw error;
        errors.push({ instance: entry.name, error: messageOf(error) });
        show([`${entry.name}: ${messageOf(error)}`], context.warn);
        return [];
      },
    );

  const planned: { entry: InstanceEntry; plan: MergePlan }[] = [];
  for (const entry of entries) {
    const request = { instance: entry.name, tasks, retest };
    const plans = await forInstance(entry, 'Making the trial merge of', () =>
      askInstance(context, entry, 'planMerge', request, (instance) => instance.planMerge(request)),
    );
    for (const plan of plans) {
      planned.push({ entry, plan });
      if (!json || !(yes || dryRun)) show(planLines(plan), json ? context.warn : context.print);
    }
  }

  const count = planned.reduce((sum, { plan }) => sum + plan.steps.length, 0);
  const results: MergeResult[] = [];
  if (count > 0 && !dryRun) {
    if (!yes && !(await confirm(`Merge ${counted(count, 'task')}?`, '--yes'))) throw new Error('Nothing was merged.');
    for (const { entry, plan } of planned.filter((one) => one.plan.steps.length > 0)) {
      const done = await forInstance(entry, 'Merging in', () =>
        askInstance(context, entry, 'merge', plan, (instance) => instance.merge(plan)),
      );
      results.push(...done);
      if (!json) for (const result of done) show(resultLines(result));
    }
  }
  if (json) printJson(context, { plans: planned.map(({ plan }) => plan), results, errors });
  const lacksNamed = tasks !== undefined && planned.some(({ plan }) => plan.leftOut.length > 0);
  if (errors.length > 0 || lacksNamed || results.some(({ failed }) => failed.length > 0)) process.exitCode = 1;
}

function choose(context: Context, words: string[], all?: boolean): { entries: InstanceEntry[]; tasks?: string[] } {
  if (all && words.length > 1) throw new Refusal('Name issues or give --all, not both.');
  if (all) return { entries: chooseInstances(context, words[0]) };
  const { entry, tasks } = words.length > 0 ? chooseTasks(context, words) : { entry: undefined, tasks: [] };
  if (!entry || tasks.length === 0) throw new Refusal('Name the issues, as in: ccloop merge 12 14. Or give --all.');
  return { entries: [entry], tasks };
}
