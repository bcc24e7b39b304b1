import type { TaskRow } from '../../overview/rows.ts';
import type { TaskAction } from '../../workflow/task.ts';
import { keyOf, nameOf } from '../store/overview.ts';
import type { Store } from '../store/store.ts';
import { type Binding, ONE_AT_A_TIME } from './binding.ts';
import { actOnIssues, attachTo, createFollowUps, newTask, shiftPriority, type Verb, writeTo } from './issue-actions.ts';

const scopes = ['Issues'] as const;
const WORDS: Record<string, string> = { 'unpause stuck': 'resume', 'pause todo': 'hold', 'reply question': 'answer' };

export const ISSUE_KEYS: Binding[] = [
  verb('a', 'Accept the work (on a board)', "Only a board's task in review can be accepted", {
    types: ['accept'],
    doing: 'Accepting',
    asks: {
      verb: 'Accept',
      consequence: 'The task is done and leaves the issues. Its commits wait in the digest until you merge them.',
    },
  }),
  {
    ...offered('R', ['reject'], "Only a board's task in review can be rejected", selection),
    help: 'Reject the work, and say what must change (on a board)',
    run: (store) => writeTo(store, 'reject'),
  },
  verb('x', 'Stop the agent and keep a backup; the issue becomes stuck', 'Only a running issue can be stopped', {
    types: ['stop'],
    doing: 'Stopping',
    asks: { verb: 'Stop', consequence: 'The agent is ended, its work goes into a backup, and the issue is stuck.' },
  }),
  verb(
    'p',
    'Pause: stop the agent and keep its progress, or hold a queued issue',
    'Only queued work and work under way can be paused',
    {
      types: ['pause'],
      doing: 'Pausing',
    },
  ),
  verb('r', 'Reopen: queue it afresh, with its attempts reset', 'It cannot be reopened just now', {
    types: ['reopen'],
    doing: 'Reopening',
    asks: {
      verb: 'Reopen',
      consequence:
        'It starts again from the base, on a new branch and with its attempts reset. Earlier work is kept, but not used.',
    },
  }),
  verb('u', 'Unblock, release a held issue, or resume paused or stuck work', 'There is nothing to unblock or resume', {
    types: ['unpause', 'unblock'],
    doing: 'Resuming',
  }),
  {
    ...offered('f', ['follow-ups'], 'Only a report that suggests follow-ups has any to create', selection),
    help: 'Create the follow-up issues that its report suggests',
    run: (store) => {
      const task = store.tasks.selected;
      if (task && store.detailOf(task).value) createFollowUps(store);
      else store.say('Its follow-ups are still loading. Try again in a moment.');
    },
  },
  {
    ...offered('c', ['reply'], 'It takes no reply just now', selection),
    help: 'Reply: answer a question, correct a running agent, or give feedback',
    run: (store) => writeTo(store, 'reply'),
  },
  {
    ...offered('t', ['attach'], 'Only an issue that has run here can be taken over', selection),
    keys: ['t', 'T'],
    help: 'Attach: hold it, and talk to its agent in the agent’s own program; T opens a shell there',
    run: (store, key) => attachTo(store, key === 'T'),
  },
  verb('S', 'Sync the pull request with its base branch', 'Only an open pull request can be synced', {
    types: ['sync'],
    doing: 'Syncing',
  }),
  {
    ...offered('+', ['priority'], 'Its priority cannot be changed just now', (store) => store.tasks.targets),
    help: 'Raise the priority',
    run: (store) => shiftPriority(store, 'up'),
  },
  {
    ...offered('-', ['priority'], 'Its priority cannot be changed just now', (store) => store.tasks.targets),
    help: 'Lower the priority',
    run: (store) => shiftPriority(store, 'down'),
  },
  verb('X', 'Cancel a queued or stuck issue', 'Only a queued or stuck issue can be cancelled', {
    types: ['cancel'],
    doing: 'Cancelling',
    asks: { verb: 'Cancel', consequence: 'It leaves the queue. An issue stays open, without its state label.' },
  }),
];

export const NEW_TASK: Binding = {
  keys: ['n'],
  scopes: ['Issues', 'Instances'],
  help: 'New task',
  hint: 'new',
  acts: true,
  disabled: ({ overview }) => (overview.instances.length > 0 ? undefined : 'Run ccloop init in a repository first.'),
  run: newTask,
};

function verb(key: string, help: string, rule: string, action: Verb): Binding {
  return {
    ...offered(key, action.types, rule, (store) => store.tasks.targets),
    help,
    run: (store) => actOnIssues(store, action),
  };
}

/** The supervisor says what each row allows. `rule` only explains a refusal. */
function offered(key: string, types: TaskAction[], rule: string, targets: (store: Store) => TaskRow[]) {
  const first = (store: Store) => types.find((type) => targets(store).some(({ actions }) => actions.includes(type)));
  const disabled = (store: Store) => {
    const tasks = targets(store);
    const busy = tasks.find((task) => store.pending.has(keyOf(task)));
    if (busy) return `An action on ${nameOf(busy)} is still under way.`;
    if (targets === selection && store.tasks.marked.length > 0) return ONE_AT_A_TIME;
    if (first(store)) return undefined;
    if (!tasks[0]) return 'No issue is selected.';
    return tasks.length > 1
      ? `${rule}: none of those marked.`
      : `${rule}: ${nameOf(tasks[0])} ${causeOf(tasks[0], types)}.`;
  };
  const hint = (store: Store) => {
    const [type, state] = [first(store), targets(store)[0]?.state];
    // Allowed, but what is queued already is better off without the suggestion.
    if (type === 'reopen' && (state === 'todo' || state === 'blocked')) return undefined;
    // Where a verdict is due, the room goes to the diff.
    if (type === 'reopen' && targets(store)[0]?.actions.includes('accept')) return undefined;
    // Work that is ready wants merging, and the room goes to that and to the diff.
    if ((type === 'reopen' || type === 'accept') && targets(store)[0]?.group === 'ready') return undefined;
    // A question wants an answer.
    if (state === 'question' && type !== 'reply') return undefined;
    // The footer has no room for these beside the keys that such work needs first.
    if ((type === 'reply' && state === 'stuck') || (type === 'attach' && state !== 'running' && state !== 'paused'))
      return undefined;
    // These are for arranging the queue, though other states allow them.
    if ((type === 'priority' || type === 'cancel') && state !== 'todo') return undefined;
    if (type === 'pause' && state === 'blocked') return undefined;
    if (type === 'priority') return key === '+' ? 'raise' : 'lower';
    const word = WORDS[`${type} ${state}`] ?? type;
    // The marks may be off the screen.
    return word && store.tasks.marked.length > 0 ? `${word} marked` : word;
  };
  return { keys: [key], scopes, acts: true, hint, disabled } as const;
}

function selection({ tasks }: Store): TaskRow[] {
  return tasks.selected ? [tasks.selected] : [];
}

function causeOf({ state, actions }: TaskRow, refused: TaskAction[]): string {
  if (refused.includes('follow-ups')) return 'has none';
  if (refused.includes('pause') && actions.includes('unpause') && state !== 'stuck' && state !== 'question')
    return 'is held already';
  if (refused.includes('unpause') && (state === 'stuck' || state === 'paused')) return 'has no work yet; r reopens it';
  return `is ${state === 'review' ? 'in review' : state === 'todo' ? 'queued' : state}`;
}
