import { randomUUID } from 'node:crypto';
import type { InstanceContext } from '../instances/context.ts';
import type { Subject } from '../runs/active-run.ts';
import { isAttached } from '../runs/attached.ts';
import { fillInbox, takesMessages } from '../runs/inbox.ts';
import { objectionTo } from '../workflow/allowed-actions.ts';
import { isHeld } from '../workflow/next-step.ts';
import { answersIn } from '../workflow/questions.ts';
import type { ActionResult } from './actions.ts';

/** Posts the operator's words, hands them to a running agent at once, and says what they will lead to. */
export async function reply(context: InstanceContext, { task, history }: Subject, text: string): Promise<ActionResult> {
  const { tracker, runs } = context;
  await tracker.reply(task.id, text, randomUUID());
  const said = (next = ''): string => `Replied on ${task.ref}. ${next}`.trim();

  const run = runs.unfinished().find((one) => one.task.id === task.id);
  if (run) {
    if (!takesMessages(run)) return { message: said('It is too late for this run, so it counts as feedback.') };
    const fresh = await historyNow(context, task.id);
    if (!fresh) return { message: said('The agent gets it at the next tick.') };
    return fillInbox(context, run, fresh).length > 0
      ? { message: said('The agent is being stopped, and goes on with your message.'), run: run.id }
      : { message: said('It asks for nothing, so the agent is left to work.') };
  }
  if (task.state === 'question') {
    const fresh = await historyNow(context, task.id);
    if (!fresh) return { message: said() };
    return answersIn(fresh, context.localStates.read(task.id) ?? {}).length > 0
      ? { message: said('The agent goes on with your answer.') }
      : { message: said('It is a note or meant for someone else, so the question stays open.') };
  }
  if (isAttached(context.stateDir, task.id)) return { message: said('The agent reads it once it is handed back.') };
  if (task.state === 'paused' && isHeld(history))
    return { message: said('It stays held until it is resumed.'), offer: 'unpause' };
  if (task.state !== 'stuck') return { message: said() };
  const situation = { state: task.state, history, supportsAcceptReject: tracker.supportsAcceptReject };
  const offer = objectionTo('unpause', situation, Date.now()) ? 'reopen' : 'unpause';
  return { message: said('It stays stuck until it is resumed or reopened.'), offer };
}

/** It never fails: the reply is posted, so the next tick passes it on. */
function historyNow({ tracker }: InstanceContext, id: string): Promise<Subject['history'] | undefined> {
  return tracker
    .read(id)
    .then((task) => (typeof task === 'string' ? undefined : tracker.history(task)))
    .catch(() => undefined);
}
