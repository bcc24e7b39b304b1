// Whose fault it is when an agent fails before the model's first reply, in words that ccloop does not know.
import * as z from 'zod';

/** A task whose last run on the account got no reply. */
export const Unanswered = z.object({
  /** Its instance and its id. */
  task: z.string(),
  times: z.number(),
  /** The account has been seen to work since, so one more such run is the task's own failure. */
  isSuspect: z.boolean(),
});
export type Unanswered = z.infer<typeof Unanswered>;

const MOST_REMEMBERED = 50;

/**
 * - `account`: a second task in a row got no reply.
 * - `ask`: the same task got none again, and no other has been tried. A probe tells.
 * - `task`: it got none again, though the account worked in between.
 * - `unknown`: the next task tells.
 */
type Blame = 'account' | 'ask' | 'task' | 'unknown';

export function afterNoReply(tasks: Unanswered[], task: string): { blame: Blame; tasks: Unanswered[] } {
  const earlier = tasks.find((each) => each.task === task);
  const others = tasks.filter((each) => each !== earlier);
  const followsAnother = others.some(({ isSuspect }) => !isSuspect);
  const blame = blameOf(earlier, followsAnother);
  const entry = { task, times: (earlier?.times ?? 0) + 1, isSuspect: blame === 'task' };
  return { blame, tasks: [...others, entry].slice(-MOST_REMEMBERED) };
}

function blameOf(earlier: Unanswered | undefined, followsAnother: boolean): Blame {
  if (!earlier) return followsAnother ? 'account' : 'unknown';
  if (earlier.isSuspect) return followsAnother ? 'account' : 'task';
  // These two have parked the account once. Parking it again would keep every other task from showing that it works.
  return followsAnother ? 'unknown' : 'ask';
}

/** With no task it was a short question, which may pass where all real work fails. That decides only a lone case. */
export function afterReply(tasks: Unanswered[], task: string | undefined): Unanswered[] {
  if (!task && tasks.filter(({ isSuspect }) => !isSuspect).length > 1) return tasks;
  return tasks.filter((each) => each.task !== task).map((each) => ({ ...each, isSuspect: true }));
}
