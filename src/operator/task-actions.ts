import { randomUUID } from 'node:crypto';
import type { InstanceContext } from '../instances/context.ts';
import type { Subject } from '../runs/active-run.ts';
import { isAttached } from '../runs/attached.ts';
import { move } from '../runs/pending-writes.ts';
import { renderBlock } from '../text/blocks.ts';
import { messageOf, Refusal } from '../text/errors.ts';
import { paragraphs } from '../text/words.ts';
import { isQueued, objectionTo } from '../workflow/allowed-actions.ts';
import { uncreatedFollowUps } from '../workflow/feedback.ts';
import { countsOf, isHeld } from '../workflow/next-step.ts';
import { HELD_FOR_A_PERSON } from '../workflow/outcome.ts';
import type { Run } from '../workflow/run.ts';
import type { Move } from '../workflow/step.ts';
import type { Task } from '../workflow/task.ts';
import type { AwaitRun } from './act.ts';
import type { ActionResult, InstanceAction } from './actions.ts';
import { createFollowUps } from './follow-ups.ts';
import { reply } from './reply.ts';

type OnTask = Extract<InstanceAction, { task: string }>;

export async function actOnTask(context: InstanceContext, action: OnTask, awaitRun: AwaitRun): Promise<ActionResult> {
  const { tracker } = context;
  const run = context.runs.unfinished().find(({ task }) => task.id === action.task);
  // Ending a live run must work while the tracker is out of reach.
  if (run && (action.type === 'stop' || (action.type === 'pause' && run.role === 'author'))) {
    return interrupt(context, run, action.type, awaitRun);
  }
  if (run?.role === 'author' && action.type === 'attach') {
    context.runs.interrupt(run.id, { type: 'attach', reason: 'held for the operator' });
    // It may have been about to deliver, so where it ends is looked at below.
    if (!(await awaitRun(run.id))) throw new Refusal(`${run.task.ref} is still being stopped. Try again in a moment.`);
    return actOnTask(context, action, awaitRun);
  }
  if ((action.type === 'unpause' || action.type === 'reopen') && isAttached(context.stateDir, action.task)) {
    throw new Refusal('Someone is attached to it. Leave that program first.');
  }

  const subject = await readSubject(context, action.task);
  const { task, history } = subject;
  const situation = {
    state: task.state,
    held: task.held,
    history,
    run: run?.role,
    supportsAcceptReject: tracker.supportsAcceptReject,
  };
  const objection = objectionTo(action.type, situation, Date.now());
  if (objection) throw new Refusal(`${task.ref} ${objection}.`);

  const moved = async (wanted: Move, message: string): Promise<ActionResult> => {
    const result = await move(context, task, history.round, wanted).catch((error) => {
      throw new Error(`${messageOf(error)} The change is saved, and the next tick tries it again.`);
    });
    if (result === 'void') throw new Refusal(`${task.ref} has just moved. Look at it again.`);
    return { message: `${task.ref} ${message}.` };
  };
  switch (action.type) {
    case 'reopen': {
      const message = `is queued afresh${task.held ? ', but held until it is unpaused' : ''}`;
      return moved({ cause: 'reopen', to: 'todo', summary: 'Reopened by the operator.' }, message);
    }
    case 'unblock': {
      const to = history.beneathBlock;
      if (to) return moved({ cause: 'waive', to, summary: 'Unblocked by the operator.' }, `is back in ${to}`);
      const summary = 'The operator waived its dependencies.';
      return moved({ cause: 'waive', to: 'todo', summary, ...countsOf(history) }, 'is unblocked and queued');
    }
    case 'priority':
      await tracker.arrange(task.id, { priority: action.priority }, randomUUID());
      return { message: `${task.ref} has ${action.priority} priority.` };
    case 'cancel':
      await tracker.cancel(task, randomUUID());
      return { message: `${task.ref} is cancelled.` };
    case 'pause':
      if (isQueued(task.state)) return setHeld(context, task, true);
      return moved(
        { cause: 'pause', to: 'paused', summary: 'Paused by the operator.' },
        'is held until it is unpaused',
      );
    case 'attach':
      if (history.owner !== context.rules.worker.name)
        throw new Refusal(`${task.ref} is ${history.owner}’s. Attach there.`);
      if (task.state === 'paused' && isHeld(history)) return { message: `${task.ref} is held.` };
      return moved({ ...HELD_FOR_A_PERSON, cause: 'pause' }, 'is held');
    case 'unpause': {
      if (isQueued(task.state)) return setHeld(context, task, false);
      const reset = { attempts: 0, rejections: 0, expiries: 0 };
      const summary = 'Unpaused by the operator.';
      return moved({ cause: 'unpause', to: 'paused', summary, ...reset }, `will be resumed by ${history.owner}`);
    }
    case 'stop':
      return moved({ cause: 'stopped', to: 'stuck', summary: 'Stopped by the operator.' }, 'is stopped');
    case 'accept':
      return moved({ cause: 'accept', to: 'review', summary: 'Accepted by the operator.' }, 'is accepted');
    case 'reject':
      return moved(
        { cause: 'reject', to: 'paused', summary: 'Rejected by the operator.', text: action.text },
        'is rejected',
      );
    case 'reply':
      return reply(context, subject, action.text);
    case 'sync':
      return queueSync(context, subject);
    case 'follow-ups': {
      const numbers = uncreatedFollowUps(history).filter((number) => action.numbers?.includes(number) ?? true);
      if (numbers.length === 0) throw new Refusal(`${task.ref} suggests no such issue that does not exist yet.`);
      return { message: `Created ${(await createFollowUps(context, subject, numbers)).join(', ')}.` };
    }
  }
}

export async function readSubject(context: InstanceContext, id: string): Promise<Subject> {
  const task = await readTask(context, id);
  return { task, history: await context.tracker.history(task) };
}

export async function readTask({ tracker, name }: InstanceContext, id: string): Promise<Task> {
  const task = await tracker.read(id);
  if (task === 'closed') throw new Refusal(`${name} has no open task ${id}. See: ccloop status ${name}`);
  if (task === 'unlisted') throw new Refusal(`${id} is in none of ccloop's states. Label it ai-todo to queue it.`);
  return task;
}

async function setHeld({ tracker }: InstanceContext, { id, ref }: Task, held: boolean): Promise<ActionResult> {
  await tracker.arrange(id, { held }, randomUUID());
  return { message: `${ref} ${held ? 'is held until it is unpaused' : 'is back in the queue'}.` };
}

async function interrupt(
  context: InstanceContext,
  run: Run,
  type: 'stop' | 'pause',
  awaitRun: AwaitRun,
): Promise<ActionResult> {
  const { ref } = run.task;
  const done = type === 'stop' ? 'stopped' : 'paused';
  context.runs.interrupt(run.id, { type, reason: `${done} by the operator` });
  if (!(await awaitRun(run.id))) return { message: `${ref} is being ${done}. Its log says how far that is.` };
  const { outcome, evidence } = context.runs.read(run.id) ?? run;
  if (outcome && outcome.cause !== done) return { message: `${ref} had just finished. ${outcome.summary}` };
  return { message: `${ref} is ${done}${evidence.backup ? `; its changes are in backup ${evidence.backup.id}` : ''}.` };
}

async function queueSync({ tracker }: InstanceContext, { task, history: { pull } }: Subject): Promise<ActionResult> {
  const title = `Sync PR #${pull?.number} with ${pull?.base}`;
  const body = paragraphs(`For ${task.ref}.`, renderBlock('maintain', { pr: pull?.number, strategy: 'merge' }));
  const made = await tracker.create({ op: randomUUID(), title, body, kind: 'maintain' });
  return { message: `Queued ${made.ref}: ${title}.`, task: made.id };
}
