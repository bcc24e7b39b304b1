import type { InstanceContext } from '../instances/context.ts';
import { baseBranchOf } from '../merging/foundation.ts';
import type { ShownTask, TaskDetail, TaskRow } from '../overview/rows.ts';
import { examine } from '../queue/plan-tasks.ts';
import type { RunRows } from '../runs/run-rows.ts';
import { head } from '../text/words.ts';
import { totalSpend } from '../workflow/agent-result.ts';
import { timelineOf } from '../workflow/feedback.ts';
import type { Fault } from '../workflow/merge-plan.ts';
import { usesWorkspace } from '../workflow/run.ts';
import { isStacked } from '../workflow/stack.ts';
import type { Task } from '../workflow/task.ts';

const LONGEST_DIFF = 1_000_000;

export async function detailOf(
  context: InstanceContext,
  task: Task,
  rows: RunRows,
  fault?: Fault,
): Promise<TaskDetail> {
  const { history, blockers, localState } = await examine(context, task);
  const { proposal, pull } = history;
  const live = context.runs.unfinished().find((run) => run.task.id === task.id && run.role === 'author');
  const runs = rows.ofTask(task.id);
  const review = runs.find(({ role, outcome }) => role === 'reviewer' && ['passed', 'rejected'].includes(outcome));
  return {
    body: task.body,
    timeline: timelineOf(history),
    blockers,
    branch: live?.branch ?? localState.branch,
    folder: context.workspace.tasks().includes(task.id) ? context.workspace.folderOf(task.id) : undefined,
    conversation: live?.session ?? localState.conversation?.id,
    question: task.state === 'question' ? localState.question?.text : undefined,
    checks: pull?.checks,
    causeLines: fault?.causeLines ?? localState.causeLines,
    findings: review && context.runs.read(review.id)?.outcome?.text,
    followUps: proposal?.items.map((item, index) => ({ ...item, created: proposal.created.includes(index + 1) })) ?? [],
    runs: runs.length,
    spend: totalSpend(runs),
  };
}

/** `row` is the last pass's, which knows more of why a task waits than its step does. */
export async function shownTask(
  context: InstanceContext,
  task: Task,
  detail: TaskDetail,
  row?: TaskRow,
): Promise<ShownTask> {
  const { id, ref, title, state, url, priority, model, effort } = task;
  const {
    step,
    history: { pull },
  } = await examine(context, task);
  const run = context.runs.unfinished().find((one) => one.task.id === id);
  const reason = row?.state === state ? row.reason : run ? `its run is ${run.phase}` : context.hide(step.reason);
  return {
    instance: context.name,
    id,
    ref,
    title,
    state,
    reason,
    url,
    pull: pull && { number: pull.number, url: pull.url },
    priority: priority === 'normal' ? undefined : priority,
    model,
    effort,
    ...detail,
  };
}

/** What the task's branch changes, or else its report. */
export async function diffOf(context: InstanceContext, task: Task): Promise<string> {
  const { workspace } = context;
  const { history, localState } = await examine(context, task);
  const live = context.runs.unfinished().find((run) => run.task.id === task.id && usesWorkspace(run));
  const branch = live?.branch ?? localState.branch;
  if (!branch) return history.report ?? '';
  const base = live?.terms.base ?? (isStacked(history.stack) ? history.stack.branch : await baseBranchOf(context));
  const diff = await workspace.newestDiff(base, branch, live?.role === 'author' ? task.id : undefined);
  return context.hide(head(diff, LONGEST_DIFF));
}
