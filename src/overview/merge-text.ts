// A merge's plan and result in words, the same on the command line and in the console.
import { counted, head } from '../text/words.ts';
import type { MergePlan, MergeResult } from '../workflow/merge-plan.ts';

const LONGEST_TITLE = 60;

export function planLines(plan: MergePlan): string[] {
  const { instance, base, method, testCommand, steps, leftOut, mergedAlready } = plan;
  const proof = testCommand
    ? `Together they pass \`${head(testCommand.replace(/\s+/g, ' '), LONGEST_TITLE)}\`.`
    : 'They merge together. No TEST_COMMAND is set, so nothing was tested.';
  const merging = steps.map(
    ({ commit, note, ...task }, at) => `  ${at + 1}. ${commit.slice(0, 7)} ${nameOf(task)}${note ? ` (${note})` : ''}`,
  );
  return [
    ...(steps.length > 0
      ? [`${instance}: merge ${counted(steps.length, 'task')} into ${base}, by ${method}. ${proof}`, ...merging]
      : [`${instance}: nothing is ready to merge.`]),
    ...(mergedAlready ? [`Merged already: ${mergedAlready.join(', ')}.`] : []),
    ...(leftOut.length > 0 ? ['Left out:', ...leftOut.map(withReason)] : []),
  ];
}

export function resultLines({ instance, merged, queued, failed }: MergeResult): string[] {
  const refs = (tasks: { ref: string }[]): string => tasks.map(({ ref }) => ref).join(', ');
  return [
    `${instance}: merged ${refs(merged) || 'nothing'}.`,
    ...(queued.length > 0 ? [`In the merge queue, and not merged yet: ${refs(queued)}.`] : []),
    ...(failed.length > 0 ? ['Not merged:', ...failed.map(withReason)] : []),
  ];
}

function withReason({ reason, ...task }: MergePlan['leftOut'][number]): string {
  return `  ${nameOf(task)}: ${reason}`;
}

function nameOf({ ref, title }: { ref: string; title: string }): string {
  return `${ref} ${head(title.replace(/\s+/g, ' '), LONGEST_TITLE)}`;
}
