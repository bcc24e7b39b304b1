import { messageOf } from '../../text/errors.ts';
import { turnIssueTab, turnLogTab } from '../store/selection.ts';
import { type Store, VIEWS } from '../store/store.ts';
import { type Binding, YES_OR_NO } from './binding.ts';
import { read } from './look-keys.ts';

const scopes = ['Everywhere'] as const;
const scrolling: Pick<Binding, 'scopes' | 'disabled'> = {
  scopes: ['Everywhere', 'Questions'],
  disabled: ({ dialog }) => (dialog?.kind === 'confirm' ? YES_OR_NO : undefined),
};
const BACKWARDS = ['k', 'Up', 'PageUp', 'g', 'Home', 'Left', 'Shift-Tab'];

export function directionOf(key: string): number {
  return BACKWARDS.includes(key) ? -1 : 1;
}

export const MOVE_KEYS: Binding[] = [
  {
    keys: ['Tab', 'Shift-Tab', 'Left', 'Right'],
    shown: 'Tab Left Right',
    scopes: ['Issues', 'Logs'],
    help: 'The next tab, or the one before',
    hint: ({ view }) => (view === 'Logs' ? 'instance' : undefined),
    disabled: ({ reader, view }) =>
      view === 'Digest' ? 'The digest has no tabs.' : reader && 'Esc goes back to the list and its tabs.',
    run: (store, key) => (store.view === 'Logs' ? turnLogTab : turnIssueTab)(store, directionOf(key)),
  },
  {
    keys: VIEWS.map((_, index) => `${index + 1}`),
    shown: `1 to ${VIEWS.length}`,
    scopes,
    help: VIEWS.join(', '),
    run: (store, key) => {
      store.backups.scope = undefined;
      store.show(VIEWS[Number(key) - 1] ?? store.view);
    },
  },
  {
    keys: ['j', 'k', 'Down', 'Up'],
    ...scrolling,
    help: 'Down and up',
    run: ({ movable }, key) => movable.move(directionOf(key)),
  },
  {
    keys: ['PageDown', 'PageUp'],
    ...scrolling,
    help: 'A page down and up',
    run: ({ movable }, key) => movable.move(directionOf(key) * Math.max(1, movable.page - 1)),
  },
  {
    keys: ['g', 'G', 'Home', 'End'],
    ...scrolling,
    help: 'To the top and to the bottom',
    run: ({ movable }, key) => movable.move(directionOf(key) * Infinity),
  },
  {
    keys: ['Esc'],
    scopes,
    help: 'Go back, or drop the marks, filter or search',
    hint: (store) => wayBack(store)?.hint,
    run: (store) => wayBack(store)?.go(),
  },
  {
    keys: ['s'],
    scopes,
    help: 'Start a supervisor, if none is running',
    hint: 'start a supervisor',
    disabled: whyNoStart,
    run: start,
  },
  {
    keys: ['Ctrl-L'],
    scopes,
    help: 'Load and draw everything again',
    run: ({ link, host }) => {
      link.epoch += 1;
      host.redraw();
    },
  },
  { keys: ['?'], scopes, help: 'This list of keys', hint: 'help', run: (store) => read(store, 'help') },
  {
    keys: ['q', 'Ctrl-C'],
    scopes,
    help: 'Quit. The supervisor and its agents carry on',
    hint: 'quit',
    run: ({ host }) => host.quit(),
  },
];

function wayBack(store: Store): { hint: string; go(): void } | undefined {
  const { reader, list, log, view, trail } = store;
  if (reader) return { hint: 'back', go: () => Object.assign(store, { reader: reader.under }) };
  if (list?.hasMarks) return { hint: 'unmark', go: () => list.clearMarks() };
  if (list?.filter) return { hint: 'clear filter', go: () => Object.assign(list, { filter: '' }) };
  if (view === 'Logs' && log.search) return { hint: 'clear search', go: () => log.searchFor('') };
  return trail.length > 0 ? { hint: 'back', go: () => store.jumpBack() } : undefined;
}

export function whyNoStart({ link, options, pending }: Store): string | undefined {
  if (link.state !== 'offline' || link.problem) return 'A supervisor is running already.';
  if (pending.has(SUPERVISOR)) return 'The supervisor is starting.';
  return options.startSupervisor && !options.readOnly ? undefined : 'Start one with ccloop supervise.';
}

const SUPERVISOR = 'supervisor';

async function start(store: Store): Promise<void> {
  store.pending.set(SUPERVISOR, 'Starting');
  store.say('Starting a supervisor…', 'pending');
  try {
    await store.options.startSupervisor?.();
    store.say('The supervisor is running, and stays when you quit.', 'done');
  } catch (error) {
    store.say(messageOf(error), 'failed');
  }
  store.pending.delete(SUPERVISOR);
}
