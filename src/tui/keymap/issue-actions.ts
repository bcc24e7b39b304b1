import type { TaskRow } from '../../overview/rows.ts';
import type { Action } from '../../supervisor/protocol.ts';
import { messageOf } from '../../text/errors.ts';
import { counted, head } from '../../text/words.ts';
import { PRIORITIES, type TaskAction } from '../../workflow/task.ts';
import { DEFAULT_KIND, KINDS } from '../../workflow/task-kinds.ts';
import { ChoiceField, TextField } from '../store/dialog.ts';
import { keyOf, nameOf } from '../store/overview.ts';
import type { Store } from '../store/store.ts';
import { type ActionRequest, ask, confirm, listed, perform, send } from './perform.ts';

export type PlainAction = Exclude<TaskAction, 'reply' | 'reject' | 'follow-ups' | 'attach' | 'priority'>;

const LONGEST_INTRO = 500;
const EFFECTS_OF_A_REPLY: Partial<Record<TaskRow['state'], string>> = {
  question: 'The agent goes on with your answer',
  running: 'The agent is stopped, and goes on with this',
  review: 'This sends it back to the agent',
  stuck: 'You can then resume it with this',
};

export interface Verb {
  /** Each issue gets the first of these that it offers. */
  types: PlainAction[];
  doing: string;
  /** If given, it asks first. */
  asks?: { verb: string; consequence: string };
}

export function actOnIssues(store: Store, { types, doing, asks }: Verb): void {
  const chosen = store.tasks.targets.flatMap((task) => {
    const type = types.find((each) => task.actions.includes(each));
    return type ? [{ task, request: requestFor(store, task, { type, instance: task.instance, task: task.id }) }] : [];
  });
  const yes = () => {
    store.tasks.clearMarks();
    const requests = chosen.map(({ request }) => request);
    void perform(store, doing, requests);
  };
  if (!asks) {
    const { hasJustFallen, marked } = store.tasks;
    if (hasJustFallen && marked.length === 0) store.say('The selection has just moved, so nothing was done.');
    else yes();
    return;
  }
  const only = chosen.length === 1 ? chosen[0]?.task : undefined;
  const skipped = store.tasks.targets.length - chosen.length;
  confirm(store, {
    title: `${asks.verb} ${only ? nameOf(only) : counted(chosen.length, 'issue')}?`,
    subject: only?.title ?? listed(chosen.map(({ request }) => request.name)),
    consequence: `${asks.consequence}${skipped ? ` This leaves out ${skipped} of those marked, as it does not apply.` : ''}`,
    yes,
  });
}

/** Moves each chosen issue one priority up or down. */
export function shiftPriority(store: Store, direction: 'up' | 'down'): void {
  const { targets, hasJustFallen, marked } = store.tasks;
  const requests = targets.flatMap((task) => {
    const priority = PRIORITIES[PRIORITIES.indexOf(task.priority ?? 'normal') + (direction === 'up' ? -1 : 1)];
    return priority
      ? requestFor(store, task, { type: 'priority', instance: task.instance, task: task.id, priority })
      : [];
  });
  if (hasJustFallen && marked.length === 0) store.say('The selection has just moved, so nothing was done.');
  else if (requests.length === 0) store.say(`There is no ${direction === 'up' ? 'higher' : 'lower'} priority.`);
  else void perform(store, direction === 'up' ? 'Raising' : 'Lowering', requests);
}

export function writeTo(store: Store, type: 'reply' | 'reject'): void {
  const task = store.tasks.selected;
  if (!task) return;
  const effect = EFFECTS_OF_A_REPLY[task.state] ?? 'The agent reads this on its next run';
  const [title, doing, placeholder] =
    type === 'reply'
      ? ['Reply to', 'Replying to', effect]
      : ['Reject', 'Rejecting', 'What must change? The work goes back to the agent with this'];
  const text = new TextField('Text', { multiline: true, placeholder });
  ask(store, {
    title: `${title} ${nameOf(task)} · ${task.title}`,
    intro:
      task.state === 'question' ? head(store.detailOf(task).value?.question ?? task.reason, LONGEST_INTRO) : undefined,
    fields: [text],
    verb: type,
    submit: async () => {
      const action = { type, instance: task.instance, task: task.id, text: text.value.trim() };
      if (!action.text) return store.say('Write something first, or press Esc.');
      const result = await send(store, doing, { action, name: nameOf(task), row: keyOf(task) });
      if (result?.offer && !store.dialog) offerToGoOn(store, task, result.offer);
    },
  });
}

function offerToGoOn(store: Store, task: TaskRow, type: 'unpause' | 'reopen'): void {
  const request = requestFor(store, task, { type, instance: task.instance, task: task.id });
  confirm(store, {
    title: `${type === 'unpause' ? 'Resume' : 'Reopen'} ${nameOf(task)} with your reply?`,
    subject: task.title,
    consequence:
      type === 'unpause' ? 'Its agent goes on from where it got to.' : 'It has no work yet, so it starts afresh.',
    yes: () => void perform(store, 'Resuming', [request]),
  });
}

export function attachTo(store: Store, inShell: boolean): void {
  const task = store.tasks.selected;
  if (!task) return;
  const yes = (): void => {
    store.host.ccloop(['attach', ...(inShell ? ['--shell'] : []), '--', task.instance, task.id]).then(
      // A failure has been shown already, and this may as well be Ctrl-C.
      (worked) => (worked ? store.say(`Left ${nameOf(task)}.`, 'done') : store.say(`Not attached to ${nameOf(task)}.`)),
      (error: unknown) => store.say(messageOf(error), 'failed'),
    );
  };
  confirm(store, {
    title: `Attach to ${nameOf(task)}${inShell ? ' with a shell' : ''}?`,
    subject: task.title,
    consequence: `${task.run ? 'Its agent is stopped, with its progress kept. ' : ''}It is held until you hand it back or deliver it.`,
    yes,
  });
}

export function createFollowUps(store: Store): void {
  const task = store.tasks.selected;
  const items = task && store.detailOf(task).value?.followUps;
  if (!task || !items) return;
  const open = items.flatMap(({ created }, index) => (created ? [] : [index + 1]));
  const field = new TextField('Numbers', { value: open.join(' ') });
  ask(store, {
    title: `Create follow-ups of ${nameOf(task)}`,
    intro: items.map(({ title, created }, index) => `${index + 1}. ${title}${created ? ' (created)' : ''}`).join('\n'),
    fields: [field],
    verb: 'create',
    submit: () => {
      const words = field.value.normalize('NFKC').match(/[^\s,、]+/g) ?? [];
      const numbers = [...new Set(words.map(Number))];
      const action = { type: 'follow-ups', instance: task.instance, task: task.id, numbers } as const;
      if (numbers.length > 0 && numbers.every((number) => open.includes(number))) {
        void send(store, 'Creating follow-ups of', { action, name: nameOf(task), row: keyOf(task) });
      } else store.say(`Choose among ${open.join(', ')}, with spaces between them.`);
    },
  });
}

export function newTask(store: Store): void {
  const names = store.overview.instances.map(({ name }) => name);
  const near = store.view === 'Instances' ? store.instances.selected?.name : store.tasks.selected?.instance;
  const instance = new ChoiceField('Instance', names, near ?? names[0] ?? '');
  const kind = new ChoiceField('Kind', KINDS, DEFAULT_KIND);
  const title = new TextField('Title', { placeholder: 'What should be done?' });
  const body = new TextField('Body', { multiline: true, placeholder: 'Details, if any' });
  ask(store, {
    title: 'New task',
    fields: [title, body, instance, kind],
    verb: 'create',
    submit: async () => {
      if (!title.value.trim()) return store.say('A task needs a title.');
      const fields = { instance: instance.value, kind: kind.value, title: title.value.trim(), body: body.value };
      const result = await send(store, 'Adding a task to', {
        action: { type: 'add', ...fields },
        name: fields.instance,
      });
      if (result?.task) store.tasks.seek(keyOf({ instance: fields.instance, id: result.task }));
    },
  });
}

function requestFor(store: Store, task: TaskRow, action: Action): ActionRequest {
  const name = nameOf(task);
  const outdated = () => {
    const now = store.overview.task(task.instance, task.id);
    if (now?.state === task.state && now.run === task.run) return undefined;
    const change = now?.state === task.state ? 'began another run' : now ? `became ${now.state}` : 'left the list';
    return `${name} ${change} meanwhile, so it was left alone.`;
  };
  return { action, name, row: keyOf(task), outdated };
}
